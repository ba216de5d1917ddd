#pragma once

#include <span>

#include "vm/runtime/stack_walk.h"

// java.lang.Throwable's stack trace.

namespace vm {

/// Records this thread's stack in the throwable. Runs no Java code.
void fill_in_stack_trace(Handle throwable);

/// Up to `limit` activations of this thread or a stopped one, without the hidden ones.
std::vector<Activation> visible_activations(const Thread& thread, size_t limit);

/// Packs activations into an object that keeps their classes alive. The caller keeps them alive until then.
Handle new_backtrace(std::span<const Activation> activations);
std::vector<Activation> activations_in(Handle backtrace);

void fill_stack_trace_element(Handle element, Activation activation);
/// A StackTraceElement[].
Handle new_stack_trace(std::span<const Activation> activations);

/// A throwable whose constructor has not run, for when no Java code can.
Handle new_bare_throwable(Class& type, Handle message);
Handle message_of(Handle throwable);
/// Null if it has none.
Handle cause_of(Handle throwable);

}  // namespace vm
