#pragma once

#include "lab/results.h"

namespace lab {

/// A figure of a run that configs are compared in. Less is better.
struct Metric {
  size_t index;        ///< In kMetrics.
  const char* column;  ///< Of runs.csv.
  const char* name;    ///< In sentences, tables and figures alike.
  const char* unit;
  double scale;       ///< From the column's unit to `unit`.
  double resolution;  ///< The step that it is measured in, in the column's unit.
  bool needs_quiet;   ///< Whether time spent waiting for a CPU counts in it.

  bool operator==(const Metric& other) const { return index == other.index; }
};

constexpr Metric kWallTime{0, "wall_ms", "wall time", "ms", 1, 1e-3, true};
constexpr Metric kCpuTime{1, "cpu_ms", "CPU time", "ms", 1, 1e-3, false};
constexpr Metric kLongestPause{2, "pause_max_ms", "longest pause", "ms", 1, 1e-4, true};
constexpr Metric kTotalPause{3, "pause_total_ms", "total pause", "ms", 1, 1e-4, true};
constexpr Metric kLatency{4, "latency_p99_ms", "p99 latency", "ms", 1, 1e-4, true};
/// Linux counts resident pages in batches of 32 or 64.
constexpr Metric kMemory{5, "peak_resident_bytes", "peak memory", "MB", 1 / kMegabyte, 256 << 10, false};

/// Each one more makes every difference harder to show.
constexpr std::array kMetrics = {kWallTime, kCpuTime, kLongestPause, kTotalPause, kLatency, kMemory};

}  // namespace lab
