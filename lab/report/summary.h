#pragma once

#include "lab/report/estimates.h"
#include "lab/results.h"

namespace lab {

/// The runs under one set of conditions. Only those that ended well are averaged or pooled.
struct Summary {
  Conditions conditions;
  std::array<size_t, kOutcomeNames.size()> outcomes{};
  std::vector<const Run*> completed{};
  Estimate wall_ms{};
  Estimate cpu_ms{};
  Estimate pause_total_ms{};
  Estimate pause_max_ms{};
  Estimate throughput{};
  Estimate collector_cpu_ms{};
  Estimate overhead_wall{};  ///< Lower-bound overheads.
  Estimate overhead_cpu{};
  Estimate pause_ms_per_gb_allocated{};
  Estimate pause_ms_per_gb_surviving{};
  Estimate startup_ms{};
  Estimate startup_pause_ms{};
  Estimate metadata_mb{};
  Estimate peak_resident_mb{};
  Estimate peak_holes_percent{};
  bool has_recordings = true;  ///< If not, the runs' own files are gone, and the distributions are empty.
  Distribution pauses{};
  Distribution service{};
  Distribution latency{};

  /// As in "2 ok, 1 timeout", and as in "1 timeout".
  std::string outcomes_text() const;
  std::string failures_text() const;
};

using Measure = Estimate Summary::*;

/// The configs that ran one workload in one heap.
struct Group {
  std::string workload;
  std::string heap;
  std::vector<Summary> summaries;

  /// As in "h2 in 24 MB (2x)".
  std::string title() const;
  /// The one with the least mean, if any has a mean.
  const Summary* best(Measure measure) const;
};

/// By workload and heap, with all in the order in which the runs first name them. They point into `runs`.
std::vector<Group> summarise(std::span<const Run> runs);

/// What the collector recorded of a run that ended well, unless its files are gone. Throws InputError.
std::optional<Recording> recording_of(const Run& run);

/// The configs in one heap, by their geometric means across workloads.
struct Overall {
  Group means;                        ///< With times and overheads only. Empty if under two workloads count.
  std::vector<std::string> counted;   ///< The workloads whose every run ended well on every config compared.
  std::vector<std::string> left_out;  ///< The other workloads, and the configs that completed none.
};

/// One for each heap that has several workloads.
std::vector<Overall> across_workloads(std::span<const Group> groups);

/// The same conditions in the first folder of a report, and in a later one.
struct Change {
  const Group* group;
  const Summary* before;
  const Summary* after;

  /// In percent of the mean before.
  Estimate percent(Measure measure) const {
    return difference(after->*measure, before->*measure) * (100 / (before->*measure).mean);
  }
};

std::vector<Change> changes_in(std::span<const Group> groups);

}  // namespace lab
