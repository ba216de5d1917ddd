#include <algorithm>
#include <cmath>

#include "lab/report/cells.h"
#include "lab/report/figures/figure_data.h"

namespace lab {
namespace {

using Row = Table::Row;

void add_means(Datasets& data, size_t place, const Summary& summary) {
  auto add = [&](const char* figure, const char* column, const Estimate& mean, const Row& more = {}) {
    data.add(figure, place, more + estimate_fields(column, mean), std::isfinite(mean.mean));
  };
  // A run that died early would seem the fastest.
  auto add_if_told = [&](const char* figure, const char* column, const Estimate& mean) {
    if (summary.untold() == 0) return add(figure, column, mean);
    data.add(figure, place, estimate_fields(column, {}), false, summary.outcomes_text());
  };
  add_if_told("wall-time", "wall_ms", summary.wall_ms);
  add_if_told("cpu-time", "cpu_ms", summary.cpu_ms);
  add("collector-cost", "collector_cpu_ms", summary.collector_cpu_ms);
  add("throughput", "throughput_percent", summary.throughput * 100);
  add("overhead-wall", "overhead", summary.overhead_wall, {text_field("basis", summary.overhead_basis)});
  add("overhead-cpu", "overhead", summary.overhead_cpu, {text_field("basis", summary.overhead_basis)});
  add("fragmentation", "peak_holes_percent", summary.peak_holes_percent);
  add("memory", "peak_resident_mb", summary.peak_resident_mb, {value_field("metadata_mb", summary.metadata_mb.mean)});
  for (size_t i = 0; i < kCollectorParts.size(); i++) {
    add("collector-parts", "cpu_ms", summary.collector_parts[i], {text_field("part", kCollectorParts[i].name)});
  }
}

void add_pauses(Datasets& data, size_t place, const Summary& summary) {
  const Distribution& pauses = summary.pauses;
  data.add("pauses", place,
           {value_field("min_ms", pauses.min), value_field("p25_ms", pauses.p25), value_field("p50_ms", pauses.p50),
            value_field("p75_ms", pauses.p75), value_field("p99_ms", pauses.p99), value_field("max_ms", pauses.max)},
           pauses.count > 0, why_no_pauses(summary));
  const Estimate throughput = pauses.count > 0 ? summary.throughput * 100 : Estimate{};
  data.add("trade-off", place,
           Row{value_field("pause_p99_ms", pauses.p99)} + estimate_fields("throughput_percent", throughput),
           pauses.count > 0, why_no_pauses(summary));
}

void add_warm_up(Datasets& data, size_t place, const Summary& summary) {
  std::vector<std::vector<double>> times;
  for (const Run* run : summary.completed) {
    const std::vector<double>& own = run->measured.iteration_ms;
    times.resize(std::max(times.size(), own.size()));
    for (size_t i = 0; i < own.size(); i++) times[i].push_back(own[i]);
  }
  for (size_t i = 0; i < times.size() && times.size() > 1; i++) {
    data.add("warm-up", place,
             Row{number_field("iteration", i + 1)} + estimate_fields("iteration_ms", estimate(times[i])));
  }
}

void add_minimum_heap(Datasets& data, size_t place, const Conditions& conditions, const Results& results) {
  auto heaps = results.own_minimum_heaps.find(conditions.workload);
  if (heaps == results.own_minimum_heaps.end()) return;
  auto own = heaps->second.find(conditions.label());
  const size_t bytes = own == heaps->second.end() ? 0 : own->second;
  data.add("minimum-heap", place, {value_field("minimum_heap_mb", bytes > 0 ? bytes / kMegabyte : kNotMeasured)},
           bytes > 0, "none found");
}

/// It has the ranked table's figures, and none that may not rank.
void add_overview(Datasets& data, const Analysis& analysis, const Scope& scope, const Entry& entry) {
  auto value = [&](const Metric& metric) { return analysis.is_ranked(metric) ? entry.value(metric) : kNotMeasured; };
  // Lone files need not be of the same work, so their lengths say nothing.
  const bool is_experiment = !entry.conditions().runtime.empty();
  const double paused =
      std::isnan(value(kTotalPause)) ? kNotMeasured : 100 - 100 * mean_over(entry, &Summary::throughput);
  const double pause = value(kLongestPause);
  data.add(
      "overview", data.place_of(scope, entry),
      {value_field("wall_ms", is_experiment ? value(kWallTime) : kNotMeasured), value_field("cpu_ms", value(kCpuTime)),
       value_field("pause_max_ms", pause), value_field("paused_percent", is_experiment ? kNotMeasured : paused),
       value_field("latency_p99_ms", scope.serves_requests() ? value(kLatency) : kNotMeasured),
       value_field("peak_resident_mb", value(kMemory))},
      pause >= 0 || value(kCpuTime) >= 0);
}

}  // namespace

const char* why_no_pauses(const Summary& summary) {
  if (std::isnan(summary.pause_total_ms.mean)) return "not measured";
  return summary.has_recordings ? "no pauses" : "its files are gone";
}

void add_summaries(Datasets& data, const Analysis& analysis) {
  for_each_summary(data, analysis, [&](size_t place, const Summary& summary) {
    add_means(data, place, summary);
    add_pauses(data, place, summary);
    add_warm_up(data, place, summary);
    add_minimum_heap(data, place, summary.conditions, analysis.results());
  });
  if (analysis.labels().size() < 2) return;
  for (const Scope& scope : analysis.scopes()) {
    for (const Entry& entry : scope.entries) add_overview(data, analysis, scope, entry);
  }
}

}  // namespace lab
