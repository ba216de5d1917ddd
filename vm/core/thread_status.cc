#include "vm/core/thread_status.h"

#include <atomic>

#include "vm/core/exceptions.h"
#include "vm/core/known.h"

namespace vm {
namespace {

constexpr std::string_view kThread = "java/lang/Thread";

constinit JavaField<ThreadStatus> kStatus{kThread, "threadStatus"};
constinit JavaField<bool> kInterrupted{kThread, "interrupted"};

}  // namespace

ThreadStatus status_of(Ref thread_object) { return std::atomic_ref(kStatus.in(thread_object)); }

void set_status(Ref thread_object, ThreadStatus status) {
  if (thread_object != Ref::null) std::atomic_ref(kStatus.in(thread_object)).store(status, std::memory_order_release);
}

StatusScope::StatusScope(ThreadStatus status) : outer_(status_of(Thread::current().java_thread)) {
  Thread& thread = Thread::current();
  ++(status == ThreadStatus::blocked ? thread.blocked_count : thread.waited_count);
  set_status(thread.java_thread, status);
}

StatusScope::~StatusScope() { set_status(Thread::current().java_thread, outer_); }

bool is_interrupted() { return std::atomic_ref(kInterrupted.in(Thread::current().java_thread)); }

void check_interrupt(std::string_view message) {
  if (std::atomic_ref(kInterrupted.in(Thread::current().java_thread)).exchange(false)) {
    throw_new("java/lang/InterruptedException", message);
  }
}

}  // namespace vm
