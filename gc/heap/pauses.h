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
  void stop_the_world(Mutator& mutator, const std::function<void()>& work);

  /// Runs one collection, within stop_the_world().
  void pause(Mutator& mutator, std::string_view kind, std::string_view cause, Scope scope,
             const std::function<void()>& collect);

  /// The first fault in the heap, or "". Within stop_the_world().
  std::string find_fault();

  void add_listener(std::shared_ptr<Listener> listener);
  /// Tells the listeners that the run is over, and drops them.
  void end_run(Mutator& mutator);

  std::vector<PauseTotal> totals() const;

 private:
  void verify(std::string_view when, const Pause& pause);
  /// Gives the time since the last pause ended, or else since the stop began, to the latest pause.
  void close_latest();
  void publish();

  HeapContext& heap_;
  Collector& collector_;
  Safepoint& safepoint_;
  bool verify_before_;
  bool verify_after_;
  std::unique_ptr<Verifier> verifier_;
  std::vector<std::shared_ptr<Listener>> listeners_;

  bool stopped_ = false;
  double accounted_until_ms_ = 0;
  CpuTime accounted_cpu_;
  double to_safepoint_ms_ = 0;
  std::vector<Pause> unpublished_;
  size_t count_ = 0;
  size_t peak_committed_ = 0;

  mutable std::mutex totals_mutex_;
  std::vector<PauseTotal> totals_;
};

}  // namespace gc
