#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "gc/heap/mutator.h"

namespace gc {

/// The right to stop the world. Mutators get it in the order in which they asked, and wait for it in a safe region.
/// Its holder may ask again.
class PauseLock {
 public:
  void run(Mutator& mutator, const std::function<void()>& work);
  /// Runs `work` only if no other mutator has the lock or waits for it.
  bool try_run(Mutator& mutator, const std::function<void()>& work);
  /// The same, but otherwise waits until the present holder is done.
  bool run_or_wait(Mutator& mutator, const std::function<void()>& work);

  /// Null if there is none.
  Mutator* holder() const { return holder_; }

 private:
  bool is_free_for(const Mutator& mutator) const { return serving_ == next_ticket_ || holder_ == &mutator; }
  void run_in_turn(Mutator& mutator, std::unique_lock<std::mutex>& lock, const std::function<void()>& work);
  /// Leaves `lock` unlocked.
  void await(Mutator& mutator, std::unique_lock<std::mutex>& lock, uint64_t ticket);

  std::mutex mutex_;
  std::condition_variable released_;
  std::atomic<Mutator*> holder_{nullptr};
  uint64_t serving_ = 0;
  uint64_t next_ticket_ = 0;
};

}  // namespace gc
