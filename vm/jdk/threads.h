#pragma once

#include <functional>
#include <string_view>

#include "vm/runtime/handle.h"

// java.lang.Thread.

namespace vm {

inline Handle current_thread_object() { return Handle::at(Thread::current().java_thread); }

/// Null if the thread has not started or has ended. Needs Runtime::threads_mutex, or the other threads stopped.
Thread* native_thread_of(Ref thread_object);

/// Makes a thread that has not started end as soon as it does.
void cancel_start(Handle thread_object);

ThreadStatus status_of(Ref thread_object);
void set_status(Ref thread_object, ThreadStatus status);

/// Shows Java that this thread is waiting, for as long as this lives.
class StatusScope {
 public:
  explicit StatusScope(ThreadStatus status);
  ~StatusScope();
  StatusScope(const StatusScope&) = delete;
  StatusScope& operator=(const StatusScope&) = delete;

 private:
  ThreadStatus outer_;
};

bool is_interrupted();
/// Clears this thread's interrupt and throws InterruptedException, if it was interrupted.
void check_interrupt(std::string_view message = {});

/// Makes the calling native thread a running Java thread. `name` may be empty and `group` null.
/// Returns null, and leaves it unattached, if Java refuses.
Thread* attach_current_thread(std::string_view name, jobject group, bool daemon);
/// Ends this thread's life in Java, and reports a pending exception as uncaught. The thread must be running.
void detach_current_thread();

/// Gives the first thread its groups and its object.
void create_main_thread();
/// Returns when this is the only thread that is not a daemon.
void await_other_threads();
/// Of an exception that nothing caught.
bool has_any_thread_died();
/// Starts a daemon thread in the system group that runs `body`, as a running thread.
void start_service_thread(std::string_view name, std::function<void()> body);

}  // namespace vm
