#pragma once

#include "lab/report/summary.h"

namespace lab {

/// The measures that configs, and folders, are set against each other in.
struct ComparedMeasure {
  const char* name;
  Measure measure;
};
constexpr std::array<ComparedMeasure, 4> kComparedMeasures = {{{"wall time", &Summary::wall_ms},
                                                               {"CPU time", &Summary::cpu_ms},
                                                               {"total pause", &Summary::pause_total_ms},
                                                               {"longest pause", &Summary::pause_max_ms}}};

/// As in "12.3 ± 0.4".
std::string interval_text(const Estimate& estimate);

/// Every figure, as summary.csv has them.
Table full_table(std::span<const Group> groups);

// The others are for people.

Table brief_table(std::span<const Group> groups);
/// What pauses do not show.
Table cost_table(std::span<const Group> groups);
/// Each config against the best of its group.
Table difference_table(std::span<const Group> groups);
Table overall_table(std::span<const Overall> overalls);
Table change_table(std::span<const Change> changes);

}  // namespace lab
