#pragma once

#include <functional>

#include "lab/experiments/experiment.h"

namespace lab {

/// The least size, to within 1/32 or one step, for which `fits` holds. It is known to hold for `enough`.
size_t bisect(size_t enough, const std::function<bool(size_t)>& fits, size_t step = 64 << 10);

/// Makes one run in a heap of that size, or in the default heap for 0.
using Probe = std::function<Measurement(size_t bytes, double timeout_seconds)>;

struct MinimumHeap {
  size_t bytes = 0;  ///< 0 if the run in the default heap failed.
  Outcome in_default_heap = Outcome::ok;
};

/// The smallest heap in which a contender, which has no heap of its own, completes the workload.
MinimumHeap search_minimum_heap(const Variant& workload, const Contender& contender, double timeout_seconds,
                                const Probe& probe);

/// The user's cache of minimum heaps. A key must change whenever the answer may.
std::optional<size_t> recall_minimum_heap(const std::string& key);
void remember_minimum_heap(const std::string& key, size_t bytes);

/// The heap of a trial, given the minimum heaps in `results`; 0 for the config's own. Throws InputError if too large.
size_t heap_bytes_of(const Experiment& experiment, const Trial& trial, const Results& results);

}  // namespace lab
