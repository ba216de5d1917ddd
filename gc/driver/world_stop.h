#pragma once

#include "gc/driver/pause_lock.h"
#include "gc/driver/publisher.h"

namespace gc {

/// Stops the world, and shares the time of each stop out among the pauses that are in it.
class WorldStop {
 public:
  WorldStop(Host& host, HeapContext& heap, Collector& collector, PauseLock& lock, Publisher& publisher)
      : host_(host), heap_(heap), collector_(collector), lock_(lock), publisher_(publisher) {}

  /// Runs `work` with the other mutators stopped. The `operation` is empty for the collector's own.
  void run(Mutator& mutator, const std::function<void()>& work, std::string_view operation = {});
  /// The same for the listeners' last look at the heap, which is no pause of the program.
  void run_unlogged(Mutator& mutator, const std::function<void()>& work);

  /// For a running mutator, which is then the one that stopped it.
  bool is_stopped() const { return is_stopped_; }

  /// Within run(). A pause starts where the one before it ends, or else as the stop does.
  void begin_pause(Pause& pause);
  void end_pause(Pause pause) { pauses_.push_back(std::move(pause)); }

  /// The stop ends now, as the mutators are let go. One that wakes may take the core of the thread that woke it.
  void note_release() { released_ms_ = heap_.journal.now_ms(); }

  /// Publishes what a crash would lose, and then `text`.
  void publish_crash(std::string text);

 private:
  void run(Stop& stop, bool is_logged, const std::function<void()>& work);
  void resume(Stop& stop, bool is_logged);
  void time_latest_pause();

  Host& host_;
  HeapContext& heap_;
  Collector& collector_;
  PauseLock& lock_;
  Publisher& publisher_;

  bool is_stopped_ = false;
  double accounted_until_ms_ = 0;
  CpuTime accounted_cpu_;
  double to_safepoint_ms_ = 0;
  std::optional<double> released_ms_;
  std::vector<Pause> pauses_;  ///< Of this stop.
};

}  // namespace gc
