#pragma once

#include <string>
#include <vector>

#include "vm/core/stack_walk.h"

// What all threads are doing at one moment.

namespace vm::tools {

struct ThreadCounts {
  size_t started = 0;
  size_t live = 0;
  size_t peak = 0;
  size_t daemon = 0;
};

ThreadCounts count_threads();

/// The threads that Java knows to be alive. The world must be stopped.
std::vector<Thread*> live_threads();

/// A thread that runs no Java, such as a collector's.
struct InternalThread {
  pid_t native_id;
  std::string name;
};

std::vector<InternalThread> internal_threads();

/// -1 if the thread has ended.
int64_t cpu_nanoseconds(pid_t native_id, bool with_system_time = true);

struct HeldMonitor {
  static constexpr int32_t kNoFrame = -1;

  Handle object;
  int32_t depth;     ///< The activation that took it.
  bool is_given_up;  ///< For as long as the thread waits on it.
};

struct ThreadSnapshot {
  bool is_parked() const { return status == ThreadStatus::parked || status == ThreadStatus::timed_parked; }

  Handle thread;
  int64_t id;
  ThreadStatus status;
  bool suspended;
  size_t blocked_count;
  size_t waited_count;
  size_t allocated_bytes;
  const void* address;
  pid_t native_id;
  std::chrono::steady_clock::time_point start_time;
  bool in_native = false;
  Handle awaited{};  ///< The monitor that it needs or waits on, or the object that it is parked for.
  Handle owner{};    ///< The thread that holds `awaited`.
  std::vector<Activation> activations{};
  std::vector<HeldMonitor> monitors{};  ///< The newest first.
  std::vector<Handle> synchronizers{};  ///< The locks of java.util.concurrent that it owns.
};

/// Stops the other threads, and leaves handles in the caller's scope. Finding the synchronizers takes a search of the
/// whole heap.
std::vector<ThreadSnapshot> snapshot_threads(size_t max_depth, bool with_synchronizers = false);

/// Threads that each wait for a lock of the next, and the last for one of the first.
using Deadlock = std::vector<const ThreadSnapshot*>;

std::vector<Deadlock> find_deadlocks(const std::vector<ThreadSnapshot>& snapshots, bool monitors_only);

/// Thread.getId().
int64_t id_of_thread(Ref thread_object);

}  // namespace vm::tools
