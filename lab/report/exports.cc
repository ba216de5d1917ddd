#include "lab/report/exports.h"

#include <algorithm>
#include <ostream>

#include "gc/config/input.h"
#include "lab/files.h"
#include "lab/report/summary.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

/// The columns that join a pause to its row of runs.csv.
Table run_columns(const Run& run) {
  const Conditions& conditions = run.conditions;
  Table table;
  table.add({text_field("workload", conditions.workload), text_field("config", conditions.label()),
             text_field("heap", conditions.heap), number_field("heap_bytes", conditions.heap_bytes),
             number_field("run", run.number), text_field("outcome", name_of(run.measured.outcome))});
  return table;
}

std::string with_comma_for_line_end(std::string line) {
  line.back() = ',';
  return line;
}

Table pause_columns(const gc::Interval& interval, const Recording::Pause& pause, const Names& names) {
  Table table;
  table.add({number_field("start_ms", interval.start, 6), number_field("duration_ms", interval.end - interval.start, 6),
             text_field("kind", names[pause.kind]), text_field("cause", names[pause.cause]),
             number_field("used_before_bytes", pause.used_before, 0),
             number_field("used_after_bytes", pause.used_after, 0)});
  return table;
}

/// Pauses that overlap are one, as in every other figure, and the first gives its name to them.
void write_pauses(std::ostream& out, const Run& run, const Recording& recording) {
  const std::string start = with_comma_for_line_end(run_columns(run).csv_rows());
  std::vector<const Recording::Pause*> in_order(recording.pauses.size());
  std::ranges::transform(recording.pauses, in_order.begin(), [](const auto& pause) { return &pause; });
  std::ranges::sort(in_order, {}, &gc::Interval::start);
  auto first = in_order.begin();
  const gc::PauseTimeline timeline = recording.timeline();
  for (const gc::Interval& interval : timeline.pauses()) {
    while (first + 1 != in_order.end() && (*first)->start < interval.start && (*first)->end <= interval.start) ++first;
    out << start << pause_columns(interval, **first, recording.names).csv_rows();
  }
}

/// One run at a time, because an experiment may have more pauses than memory holds.
void write_all_pauses(std::ostream& out, std::span<const Run> runs) {
  out << with_comma_for_line_end(run_columns({}).csv_header()) << pause_columns({}, {}, {}).csv_header();
  for (const Run& run : runs) {
    try {
      if (auto recording = recording_of(run)) write_pauses(out, run, *recording);
    } catch (const gc::InputError&) {
      // A run that failed may have left half a file.
      if (run.measured.outcome == Outcome::ok) throw;
    }
  }
}

}  // namespace

Table minimum_heaps_table(const Results& results) {
  auto minimums = results.own_minimum_heaps;
  for (const auto& [workload, bytes] : results.minimum_heaps) minimums[workload].emplace(kBaseline, bytes);
  Table table;
  for (const auto& [workload, by_config] : minimums) {
    for (const auto& [config, bytes] : by_config) {
      table.add({text_field("workload", workload), text_field("config", config),
                 number_field("minimum_heap_bytes", bytes == 0 ? kNotMeasured : bytes, 0)});
    }
  }
  return table;
}

void write_exports(const Results& results, const fs::path& folder) {
  write_file(folder / kPausesFile, [&](std::ostream& out) { write_all_pauses(out, results.runs); });
  const Table minimums = minimum_heaps_table(results);
  if (minimums.empty()) {
    fs::remove(folder / kMinimumHeapsFile);
  } else {
    write_file(folder / kMinimumHeapsFile, minimums.csv());
  }
}

}  // namespace lab
