#pragma once

#include "vm/loader/class.h"

namespace vm {

/// Runs a native method whose frame is the thread's newest, and whose `arguments` are that frame's registers. It links
/// the method on its first call: to a builtin, or else to a JNI function. It takes the lock of a synchronized method.
/// A builtin throws JavaException, and a JNI function leaves its exception pending. A Ref result is bare.
Slot call_native(Method& method, Slot* arguments);

/// For Method's destructor.
void free_native_link(NativeLink* link);

/// The table that every Thread::jni points to.
const JNINativeInterface_* jni_functions();

/// Opens one of the JDK's own libraries, such as "java", for good. Throws gc::InputError.
void* open_jdk_library(std::string_view name);

}  // namespace vm
