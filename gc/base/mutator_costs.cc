#include "gc/base/mutator_costs.h"

#include <algorithm>
#include <ctime>

namespace gc {

double thread_cpu_ms() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

/// `idle` is what the clock reads for no work at all.
void MutatorCosts::add_sample(MutatorCost cost, unsigned period, Clock::duration idle, Clock::duration busy) {
  // Longer than this, the thread has lost its core, which is none of the collector's doing.
  constexpr std::chrono::microseconds kLongest{50};
  if (std::max(idle, busy) < kLongest)
    add(cost, std::chrono::duration<double, std::milli>(busy - idle).count() * period);
}

MutatorCostTimes MutatorCosts::times() const {
  MutatorCostTimes times{};
  // A few samples of very short work can sum to less than nothing.
  std::ranges::transform(ms_, times.begin(), [](const std::atomic<double>& ms) { return std::max(ms.load(), 0.0); });
  return times;
}

}  // namespace gc
