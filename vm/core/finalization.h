#pragma once

#include "vm/core/class.h"

// Garbage that has a finalizer or a Cleaner takes two collections to free, and one of the JDK's threads between them.

namespace vm {

/// In a pause, for each reference that is handed over.
void watch_queue_of(Ref reference, gc::Mutator& mutator);

/// In a pause: whether those threads have work that they have not finished.
bool is_finalization_pending();

/// Waits until they are done, but for a second at most. Returns false if they got nowhere in that time.
bool await_finalization();

}  // namespace vm
