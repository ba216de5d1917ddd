#include "gc/output/pause_statistics.h"

#include <algorithm>
#include <cmath>

namespace gc {

double percentile(std::span<const double> sorted, double percent) {
  if (sorted.empty()) return 0;
  constexpr double kRoundingError = 1e-9;
  auto count = static_cast<double>(sorted.size());
  double rank = std::clamp(std::ceil(percent * count / 100 - kRoundingError), 1.0, count);
  return sorted[static_cast<size_t>(rank) - 1];
}

std::vector<double> standard_windows(double run_ms) {
  std::vector<double> windows;
  for (size_t decade = 1; static_cast<double>(decade) / 10 < run_ms; decade *= 10) {
    for (size_t step : {1, 2, 5}) {
      if (double window = static_cast<double>(step * decade) / 10; window < run_ms) windows.push_back(window);
    }
  }
  windows.push_back(run_ms);
  return windows;
}

PauseTimeline::PauseTimeline(std::vector<Interval> pauses, double run_length) : run_length_(run_length) {
  std::ranges::sort(pauses, {}, &Interval::start);
  for (Interval pause : pauses) {
    pause = {std::clamp(pause.start, 0.0, run_length), std::clamp(pause.end, 0.0, run_length)};
    if (!pauses_.empty() && pause.start < pauses_.back().end) {
      pauses_.back().end = std::max(pauses_.back().end, pause.end);
    } else {
      pauses_.push_back(pause);
    }
  }
  paused_before_.push_back(0);
  for (Interval pause : pauses_) paused_before_.push_back(total() + (pause.end - pause.start));
}

double PauseTimeline::throughput() const { return run_length_ > 0 ? 1 - total() / run_length_ : 1; }

double PauseTimeline::paused_until(double time) const {
  size_t next = std::ranges::upper_bound(pauses_, time, {}, &Interval::end) - pauses_.begin();
  return paused_before_[next] + (next < pauses_.size() ? std::max(0.0, time - pauses_[next].start) : 0);
}

double PauseTimeline::mmu(double window) const {
  if (window >= run_length_) return throughput();
  if (window <= 0) return total() > 0 ? 0 : 1;
  // Any window can slide, losing no pause time, until it starts with a pause or ends with the run.
  double worst = 0;
  for (Interval pause : pauses_) {
    if (pause.end - pause.start >= window) return 0;
    double start = std::min(pause.start, run_length_ - window);
    worst = std::max(worst, paused_until(start + window) - paused_until(start));
  }
  return std::max(0.0, 1 - worst / window);
}

/// The greatest paused share of the windows, at least this long, that run from the start of a pause to the end of one.
/// By Dinkelbach's method: find the window that most exceeds the best share so far, until none does.
double PauseTimeline::greatest_share_between_pauses(double window) const {
  for (double share = 0;;) {
    auto excess_at_start = [&](size_t i) { return paused_before_[i] - share * pauses_[i].start; };
    double best_excess = 0;
    double best_share = share;
    size_t first = 0;
    for (size_t last = 0, eligible = 0; last < pauses_.size(); last++) {
      for (; eligible <= last && pauses_[last].end - pauses_[eligible].start >= window; eligible++) {
        if (excess_at_start(eligible) < excess_at_start(first)) first = eligible;
      }
      double excess = paused_before_[last + 1] - share * pauses_[last].end - excess_at_start(first);
      if (eligible == 0 || excess <= best_excess) continue;
      best_excess = excess;
      best_share = (paused_before_[last + 1] - paused_before_[first]) / (pauses_[last].end - pauses_[first].start);
    }
    if (best_share <= share) return share;
    share = best_share;
  }
}

double PauseTimeline::bmu(double window) const {
  // A longer window gets worse if an end moves out of a gap or on through a pause. So the worst one is either of
  // exactly this length, or runs from pause to pause.
  return std::max(0.0, std::min(mmu(window), 1 - greatest_share_between_pauses(window)));
}

}  // namespace gc
