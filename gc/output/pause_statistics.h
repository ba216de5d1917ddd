#pragma once

#include <span>
#include <vector>

// The figures that describe a run's pauses. Times are in any one unit, from the start of the run.

namespace gc {

struct Interval {
  double start = 0;
  double end = 0;
};

/// The nearest-rank percentile, `percent` from 0 to 100, of values in ascending order; 0 if there are none.
double percentile(std::span<const double> sorted, double percent);

/// The windows, in milliseconds, that utilisation is reported for: 0.1, 0.2, 0.5, 1 and so on, and last the whole run.
std::vector<double> standard_windows(double run_ms);

/// When the mutators could not run.
class PauseTimeline {
 public:
  /// The pauses may come in any order. Those that overlap are merged, and all are cut to the run.
  PauseTimeline(std::vector<Interval> pauses, double run_length);

  std::span<const Interval> pauses() const { return pauses_; }
  double total() const { return paused_before_.back(); }
  /// The share of the run that was left to the mutators.
  double throughput() const;

  /// Minimum mutator utilisation: the least share of any window of this length that was left to the mutators.
  /// A window longer than the run is the run.
  double mmu(double window) const;
  /// Bounded mutator utilisation: the least MMU of all windows of this length or longer.
  double bmu(double window) const;

 private:
  double paused_until(double time) const;
  double greatest_share_between_pauses(double window) const;

  std::vector<Interval> pauses_;
  std::vector<double> paused_before_;  ///< The sum of the pauses before each, and last of all of them.
  double run_length_;
};

}  // namespace gc
