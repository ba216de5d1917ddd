#pragma once

#include <jni.h>

#include <string>
#include <vector>

namespace vm {

/// Starts the VM and the JDK's class library, and leaves the caller as the running main thread.
/// On a failure it prints the reason, as `java` does, and returns false.
bool boot(JavaVM& java_vm, const std::vector<std::string>& arguments);

/// Waits for the threads that are not daemons, runs the shutdown hooks, finishes the heap's log and statistics, and
/// detaches this running thread. False if the log or statistics could not be written.
bool shut_down();

}  // namespace vm
