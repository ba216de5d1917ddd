#pragma once

#include <span>

#include "lab/results.h"

namespace lab {

/// A mean, and half the width of its 95% Student-t interval. One value gives no interval, and none no mean.
struct Estimate {
  double mean = kNotMeasured;
  double margin = kNotMeasured;
};

Estimate estimate(std::span<const double> values);

/// Nearest-rank percentiles of a set of times.
struct Distribution {
  size_t count = 0;
  double min = kNotMeasured;
  double p25 = kNotMeasured;
  double p50 = kNotMeasured;
  double p75 = kNotMeasured;
  double p99 = kNotMeasured;
  double max = kNotMeasured;
};

Distribution distribution(std::vector<double> values);

/// The runs under one set of conditions. Only those that ended well are averaged or pooled.
struct Summary {
  Conditions conditions;
  std::array<size_t, kOutcomeNames.size()> outcomes{};
  Estimate wall_ms{};
  Estimate cpu_ms{};
  Estimate pause_total_ms{};
  Estimate pause_max_ms{};
  Estimate throughput{};
  Estimate pause_ms_per_gb_allocated{};
  Estimate pause_ms_per_gb_surviving{};
  Estimate metadata_mb{};
  Estimate peak_resident_mb{};
  Distribution pauses{};
  Distribution service{};
  Distribution latency{};

  /// As in "2 ok, 1 timeout".
  std::string outcomes_text() const;
};

/// One for each set of conditions, in the order of the runs.
std::vector<Summary> summarise(const Results& results);

/// Every figure, as summary.csv has them.
Table full_table(std::span<const Summary> summaries);

/// The main figures, for people.
Table brief_table(std::span<const Summary> summaries);

/// What pauses do not show of one workload, for people.
Table cost_table(std::span<const Summary> summaries);

}  // namespace lab
