#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

#include "gc/heap/mutator.h"
#include "gc/threads/signal.h"

namespace gc {

/// The list of mutators, and the protocol by which one of them, the leader, stops the others.
class Safepoint {
 public:
  void join(Mutator& mutator);
  void leave(Mutator& mutator);

  /// Holds the right to stop the world. Mutators get it in the order in which they asked, and wait in a safe region.
  /// The leader may ask again.
  class Lead {
   public:
    Lead(Safepoint& safepoint, Mutator& mutator);
    ~Lead();
    Lead(const Lead&) = delete;
    Lead& operator=(const Lead&) = delete;

   private:
    friend class Safepoint;
    Lead(Safepoint& safepoint, Mutator& mutator, std::unique_lock<std::mutex>&& lock);

    Safepoint& safepoint_;
    bool nested_;
  };

  /// Runs `work` as the leader if there is no other. Otherwise waits until that one is done, and returns false.
  bool lead_or_wait(Mutator& mutator, const std::function<void()>& work);

  /// Null if there is none. It takes no lock, so it is for a crash report only.
  const Mutator* leader() const { return leader_; }

  /// Returns once every mutator but the leader is parked or in a safe region.
  void stop(const std::function<void()>& interrupt);
  void resume();

  /// A mutator that was asked to stop has entered a safe region.
  void report_safe(Mutator& mutator);
  /// Holds a mutator that was asked to stop until resume().
  void park(Mutator& mutator);

  /// Takes away every mutator's buffers. They must be stopped.
  void retire_buffers();
  /// Has every mutator hand in what its barrier has logged. They must be stopped.
  void collect_logs();
  /// For all mutators, present and future. They must be stopped.
  void set_barrier(CardMarker cards, Logging logging);
  /// By all mutators, past and present.
  size_t allocated_bytes();

 private:
  /// Waits in a safe region until `turn` comes.
  void await_turn(Mutator& mutator, std::unique_lock<std::mutex>& lock, uint64_t turn);
  /// With the lock held, for a mutator that has become safe.
  void note_stopped(Mutator& mutator);

  std::mutex mutex_;
  /// The leader waits for one running mutator at a time, so that the others stop without waking it.
  std::atomic<Mutator*> awaited_{nullptr};
  Signal awaited_stopped_;
  std::condition_variable resumed_;
  std::condition_variable turn_ended_;
  std::vector<Mutator*> mutators_;
  Mutator* leader_ = nullptr;
  uint64_t current_turn_ = 0;
  uint64_t next_turn_ = 0;
  bool stopping_ = false;
  CardMarker cards_;
  Logging logging_ = Logging::off;
  size_t allocated_by_departed_ = 0;
};

}  // namespace gc
