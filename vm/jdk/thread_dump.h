#pragma once

#include <string>
#include <vector>

#include "vm/runtime/stack_walk.h"

// What all threads are doing at one moment. These stop the other threads, and leave handles in the caller's scope.

namespace vm {

struct ThreadSnapshot {
  Handle thread;
  ThreadStatus status;
  bool suspended;
  bool in_native;
  size_t blocked_count;
  size_t waited_count;
  Handle awaited{};  ///< The monitor that it needs or waits on, or the object that it is parked for.
  Handle owner{};    ///< The thread that holds `awaited`.
  std::vector<Activation> activations{};
  std::vector<Handle> monitors{};       ///< The newest first.
  std::vector<Handle> synchronizers{};  ///< The locks of java.util.concurrent that it owns.
};

/// Finding the synchronizers takes a search of the whole heap.
std::vector<ThreadSnapshot> snapshot_threads(size_t max_depth, bool with_synchronizers = false);

/// The threads that wait for each other in a circle.
std::vector<Handle> find_deadlocked_threads(bool monitors_only);

/// Each thread's name, state and stack, as text.
std::string describe_threads();

}  // namespace vm
