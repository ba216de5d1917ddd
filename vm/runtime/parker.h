#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>

namespace vm {

using Deadline = std::optional<std::chrono::steady_clock::time_point>;

/// The time that is `nanoseconds` from now. A wait of more than a century has no end.
Deadline deadline_after(double nanoseconds);

/// A permit that one thread waits for and any thread may give.
class Parker {
 public:
  /// Takes the permit, waiting for it in a safe region. False if the deadline came first.
  bool park(Deadline deadline = {});
  void unpark();

 private:
  bool spin();
  void sleep(Deadline deadline);

  std::mutex mutex_;
  std::condition_variable given_;
  std::atomic<bool> permit_{false};
  /// After each spin in vain, twice as many waits go without.
  uint32_t backoff_ = 0;
  uint32_t waits_without_spin_ = 0;
};

}  // namespace vm
