#pragma once

#include "vm/jdk/builtins.h"

// Memory outside the heap may be a mapped file. Touching a page of it that the file no longer has, or that the disk has
// no room for, raises SIGBUS. Java gets an InternalError for that, and the VM goes on.

/// Marks a function that is made to return false if it, or one that it calls, raises SIGBUS. No destructor runs then,
/// so they must hold nothing that needs one. The handler knows it by its section, so it costs nothing until a fault.
#define VM_MAY_FAULT [[gnu::section("gclab_may_fault"), gnu::noinline, clang::disable_tail_calls]]

namespace vm {

/// Installs the handler. A SIGBUS in any other code goes to the one that was there before.
void handle_mapping_faults();

[[noreturn]] void throw_mapping_fault();

/// Runs `access`, and is false if a fault cut it short.
template <class Access>
VM_MAY_FAULT bool try_access(Access access) {
  access();
  volatile bool is_whole = true;  // Or else the compiler would tell callers that the answer is always true.
  return is_whole;
}

template <class Access>
void access_or_throw(Access access) {
  if (!try_access(access)) throw_mapping_fault();
}

/// An intrinsic that a fault makes decline. The method's own code then meets the fault in a native method, which
/// throws.
template <auto function>
VM_MAY_FAULT bool faulting_intrinsic(Thread& thread, const Slot* arguments, Slot& result) {
  return intrinsic<function>(thread, arguments, result);
}

}  // namespace vm
