#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

#include "gc/base/signal.h"
#include "gc/heap/mutator.h"

namespace gc {

/// The protocol by which the holder of the PauseLock stops the other mutators, or has them run a handshake.
/// `interrupt` is for a host that polls some word of its own.
class Safepoint {
 public:
  using Operation = std::function<void(Mutator&)>;

  void join(Mutator& mutator);
  void leave(Mutator& mutator);
  /// None joins or leaves meanwhile.
  void for_each(auto visit) {
    std::scoped_lock lock(mutex_);
    for (Mutator* mutator : mutators_) visit(*mutator);
  }

  /// Returns once every mutator but `requester` is parked or in a safe region.
  void stop(const Mutator* requester, const std::function<void()>& interrupt);
  void resume();

  /// Returns once `operation` has run for `target`, or for every mutator if that is null. One that is running does it
  /// itself. The requester does it for the others, which stay in their safe regions meanwhile.
  void handshake(const Mutator& requester, const Mutator* target, const Operation& operation,
                 const std::function<void()>& interrupt);

  /// A mutator that was asked to stop has entered a safe region.
  void report_safe(Mutator& mutator);
  /// A mutator that was asked to stop has polled.
  void park(Mutator& mutator);

 private:
  /// Lets go of the lock until `mutator` has become safe, has run its handshake or has left.
  void await(Mutator& mutator, std::unique_lock<std::mutex>& lock);
  void note_arrival(Mutator& mutator);
  static void run_handshake(Mutator& mutator);

  std::mutex mutex_;
  /// The requester waits for one running mutator at a time, so that the others stop without waking it.
  std::atomic<Mutator*> awaited_{nullptr};
  Signal arrived_;
  std::condition_variable resumed_;
  std::vector<Mutator*> mutators_;
  const Mutator* requester_ = nullptr;
  bool stopping_ = false;
};

}  // namespace gc
