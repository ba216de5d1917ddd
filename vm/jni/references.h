#pragma once

#include <jni.h>

#include <utility>

#include "vm/core/exceptions.h"

// A jobject is the address of a root: among the thread's handles if it is local, or else in one of the root tables.
// All of this is for running threads, and collects only to throw.

namespace vm {

inline Root* root_of(jobject reference) { return reinterpret_cast<Root*>(reference); }

/// The object of a reference of any kind.
Ref object_of(jobject reference);
/// Holds the object strongly, even if the reference is weak.
Handle handle_of(jobject reference);

/// With no room for it, this is null and an OutOfMemoryError is pending.
jobject new_local_reference(Ref object);
void delete_local_reference(jobject reference);

void push_local_frame(bool by_native_code);
void pop_local_frame();

/// Holds the local references of one call of native code.
class NativeFrame {
 public:
  NativeFrame() { push_local_frame(false); }
  ~NativeFrame() {
    while (thread_.local_frames.back().pushed) pop_local_frame();
    pop_local_frame();
  }
  NativeFrame(const NativeFrame&) = delete;
  NativeFrame& operator=(const NativeFrame&) = delete;

  /// Runs native code in a safe region. It may leave an exception pending.
  template <class Code>
  void run(Code code) {
    unsigned outer_depth = std::exchange(thread_.critical_depth, 0);
    thread_.mutator.enter_safe_region();
    code(&thread_.jni);
    if (std::exchange(thread_.critical_depth, outer_depth) == 0) thread_.mutator.leave_safe_region();
  }

 private:
  Thread& thread_ = Thread::current();
};

}  // namespace vm
