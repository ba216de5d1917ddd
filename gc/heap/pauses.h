#pragma once

#include "gc/heap/collector.h"
#include "gc/heap/safepoint.h"

namespace gc {

class Verifier;

/// Stops the world and accounts for it: times, counts, verifies and publishes each pause.
class Pauses {
 public:
  Pauses(HeapContext& heap, Collector& collector, Safepoint& safepoint);
  ~Pauses();

  /// Runs `work` with the other mutators stopped. If it makes any pause(), those share out the whole time.
  void stop_the_world(Mutator& mutator, const std::function<void()>& work, std::string_view operation = {});

  /// The stop ends now, as the mutators are let go. One that wakes may take the core of the thread that woke it.
  void note_release() { released_ms_ = heap_.journal.now_ms(); }

  /// Runs one collection, within stop_the_world().
  void pause(Mutator& mutator, std::string_view kind, std::string_view cause, Scope scope,
             const std::function<void()>& collect);

  /// Runs the pause that a concurrent cycle wants, within stop_the_world().
  void pause_for_cycle(Mutator& mutator, const WantedPause& wanted);

  /// Runs `wait`, which holds up the calling mutator alone, and records that as a pause.
  void stall(const std::function<void()>& wait);

  /// Tells the listeners what the step that just ended had to say. A mutator spent `pacing_cpu_ms` on it.
  void publish_step(double pacing_cpu_ms);
  /// For a mutator that is allocating. Tells them how far the run has got, if that is due.
  void publish_progress();
  void publish_out_of_memory(std::string_view message);
  void note_success();
  /// Tells them of the pauses that they have not heard of, and then how the process is ending. It takes no lock.
  void publish_crash(std::string text);

  /// For a running mutator, which is then the one that stopped it.
  bool world_is_stopped() const { return stopped_; }

  /// The first fault in the heap, or "". Within stop_the_world().
  std::string find_fault();

  void add_listener(std::shared_ptr<Listener> listener);
  /// Tells the listeners that the run is over, and drops them.
  void end_run(Mutator& mutator);

  std::vector<PauseTotal> totals() const;

 private:
  void run(Mutator& mutator, Scope scope, const std::function<void()>& collect);
  void show_still_heap(Moment moment);
  void verify(std::string_view when, const Pause& pause);
  /// Gives the time since the last pause ended, or else since the stop began, to the latest pause.
  void close_latest();
  /// A step may be under way when the run ends, so the journal cannot be read then.
  void copy_totals();
  Progress progress();
  void publish(std::span<const Pause> pauses, const Stop* stop, std::span<const ConcurrentPhase> phases);

  HeapContext& heap_;
  Collector& collector_;
  Safepoint& safepoint_;
  bool verify_before_;
  bool verify_after_;
  std::unique_ptr<Verifier> verifier_;
  std::mutex listeners_mutex_;
  std::vector<std::shared_ptr<Listener>> listeners_;
  double concurrent_cpu_ms_ = 0;
  double pacing_cpu_ms_ = 0;
  Outcome outcome_ = Outcome::unknown;
  bool reports_progress_ = false;
  std::atomic<double> progress_ms_{0};    ///< When it was last reported.
  std::atomic<double> allocating_ms_{0};  ///< When a mutator was last seen to allocate.
  std::map<std::string_view, double> figures_;

  bool stopped_ = false;
  double accounted_until_ms_ = 0;
  CpuTime accounted_cpu_;
  double to_safepoint_ms_ = 0;
  std::optional<double> released_ms_;
  std::vector<Pause> unpublished_;
  std::atomic<size_t> cycle_number_{0};  ///< For a stall.
  size_t peak_committed_ = 0;

  mutable std::mutex totals_mutex_;
  std::vector<PauseTotal> totals_;
};

}  // namespace gc
