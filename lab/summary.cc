#include "lab/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

#include "gc/config/input.h"
#include "gc/events/pause_statistics.h"

namespace lab {
namespace {

constexpr double kMegabyte = 1 << 20;
constexpr double kGigabyte = 1 << 30;

double pause_per_gb(const Measurement& run, double bytes) {
  return bytes > 0 ? run.pause_total_ms * kGigabyte / bytes : kNotMeasured;
}

Summary summarise_repeats(std::span<const Run> runs, const std::filesystem::path& folder) {
  Summary summary{.conditions = runs[0].conditions};
  std::vector<Measurement> completed;
  std::vector<double> pauses;
  RequestTimes requests;
  for (const Run& run : runs) {
    summary.outcomes[static_cast<size_t>(run.measured.outcome)]++;
    if (run.measured.outcome != Outcome::ok) continue;
    completed.push_back(run.measured);
    std::filesystem::path file = folder / run.folder / kStatisticsFile;
    auto statistics = read_statistics(file);
    if (!statistics) throw gc::InputError(file.string() + " is missing or damaged");
    pauses.insert(pauses.end(), statistics->pauses_ms.begin(), statistics->pauses_ms.end());
    read_requests(folder / run.folder / kRequestsFile, requests);
  }
  auto over_runs = [&](auto figure) {
    std::vector<double> values(completed.size());
    std::ranges::transform(completed, values.begin(), std::identity(), figure);
    return estimate(values);
  };
  summary.wall_ms = over_runs(&Measurement::wall_ms);
  summary.cpu_ms = over_runs(&Measurement::cpu_ms);
  summary.pause_total_ms = over_runs(&Measurement::pause_total_ms);
  summary.pause_max_ms = over_runs(&Measurement::pause_max_ms);
  summary.throughput = over_runs(&Measurement::throughput);
  summary.pause_ms_per_gb_allocated = over_runs([](const auto& run) { return pause_per_gb(run, run.allocated_bytes); });
  summary.pause_ms_per_gb_surviving = over_runs([](const auto& run) { return pause_per_gb(run, run.surviving_bytes); });
  summary.metadata_mb = over_runs([](const auto& run) { return run.metadata_bytes / kMegabyte; });
  summary.peak_resident_mb = over_runs([](const auto& run) { return run.peak_resident_bytes / kMegabyte; });
  summary.pauses = distribution(std::move(pauses));
  summary.service = distribution(std::move(requests.service_ms));
  summary.latency = distribution(std::move(requests.latency_ms));
  return summary;
}

void add_estimate(Table::Row& row, const std::string& name, Estimate estimate, int decimals = 3) {
  row.push_back(number_field(name + "_mean", estimate.mean, decimals));
  row.push_back(number_field(name + "_ci95", estimate.margin, decimals));
}

void add_distribution(Table::Row& row, const std::string& name, const Distribution& times) {
  row.push_back(number_field(name + "_count", times.count));
  for (auto [rank, value] : {std::pair{"min", times.min},
                             {"p25", times.p25},
                             {"p50", times.p50},
                             {"p75", times.p75},
                             {"p99", times.p99},
                             {"max", times.max}}) {
    row.push_back(number_field(fmt::format("{}_{}_ms", name, rank), value, 6));
  }
}

Table::Field interval_field(std::string column, Estimate estimate, int decimals, double scale = 1) {
  Table::Field field = number_field(std::move(column), estimate.mean * scale, decimals);
  if (!std::isnan(estimate.margin)) field.value += fmt::format(" ± {:.{}f}", estimate.margin * scale, decimals);
  return field;
}

}  // namespace

Estimate estimate(std::span<const double> values) {
  if (values.empty()) return {};
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  if (values.size() == 1) return {.mean = mean};
  double squares = 0;
  for (double value : values) squares += (value - mean) * (value - mean);
  double t = boost::math::quantile(boost::math::students_t(count - 1), 0.975);
  return {mean, t * std::sqrt(squares / (count - 1) / count)};
}

Distribution distribution(std::vector<double> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  auto at = [&](double percent) { return gc::percentile(values, percent); };
  return {values.size(), values.front(), at(25), at(50), at(75), at(99), values.back()};
}

std::string Summary::outcomes_text() const {
  std::vector<std::string> parts;
  for (size_t i = 0; i < outcomes.size(); i++) {
    if (outcomes[i] > 0) parts.push_back(fmt::format("{} {}", outcomes[i], kOutcomeNames[i]));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::vector<Summary> summarise(const Results& results) {
  std::vector<Summary> summaries;
  for (auto first = results.runs.begin(); first != results.runs.end();) {
    auto end =
        std::find_if(first, results.runs.end(), [&](const Run& run) { return run.conditions != first->conditions; });
    summaries.push_back(summarise_repeats({first, end}, results.folder));
    first = end;
  }
  return summaries;
}

Table full_table(std::span<const Summary> summaries) {
  Table table;
  for (const Summary& summary : summaries) {
    const Conditions& conditions = summary.conditions;
    Table::Row row = {text_field("workload", conditions.workload), text_field("config", conditions.config),
                      number_field("heap_bytes", conditions.heap_bytes), text_field("heap", conditions.heap)};
    for (size_t i = 0; i < kOutcomeNames.size(); i++) {
      std::string column(kOutcomeNames[i]);
      std::ranges::replace(column, '-', '_');
      row.push_back(number_field(column, summary.outcomes[i]));
    }
    add_estimate(row, "wall_ms", summary.wall_ms);
    add_estimate(row, "cpu_ms", summary.cpu_ms);
    add_estimate(row, "pause_total_ms", summary.pause_total_ms);
    add_estimate(row, "pause_max_ms", summary.pause_max_ms);
    add_estimate(row, "throughput", summary.throughput, 6);
    add_estimate(row, "pause_ms_per_gb_allocated", summary.pause_ms_per_gb_allocated);
    add_estimate(row, "pause_ms_per_gb_surviving", summary.pause_ms_per_gb_surviving);
    add_estimate(row, "metadata_mb", summary.metadata_mb);
    add_estimate(row, "peak_resident_mb", summary.peak_resident_mb);
    add_distribution(row, "pause", summary.pauses);
    add_distribution(row, "service", summary.service);
    add_distribution(row, "latency", summary.latency);
    table.add(std::move(row));
  }
  return table;
}

Table brief_table(std::span<const Summary> summaries) {
  bool serves = std::ranges::any_of(summaries, [](const Summary& summary) { return summary.latency.count > 0; });
  Table table;
  for (const Summary& summary : summaries) {
    Table::Row row = {text_field("workload", summary.conditions.workload),
                      number_field("heap MB", summary.conditions.heap_bytes / kMegabyte, 1),
                      text_field("config", summary.conditions.config),
                      interval_field("wall ms", summary.wall_ms, 0),
                      interval_field("paused ms", summary.pause_total_ms, 1),
                      interval_field("throughput %", summary.throughput, 1, 100),
                      number_field("pause p50 ms", summary.pauses.p50, 3),
                      number_field("p99 ms", summary.pauses.p99, 3),
                      number_field("max ms", summary.pauses.max, 3)};
    if (serves) row.push_back(number_field("request p99 ms", summary.latency.p99, 2));
    row.push_back(text_field("runs", summary.outcomes_text()));
    table.add(std::move(row));
  }
  return table;
}

Table cost_table(std::span<const Summary> summaries) {
  Table table;
  for (const Summary& summary : summaries) {
    table.add({number_field("heap MB", summary.conditions.heap_bytes / kMegabyte, 1),
               text_field("config", summary.conditions.config), interval_field("CPU ms", summary.cpu_ms, 0),
               interval_field("paused ms per GB allocated", summary.pause_ms_per_gb_allocated, 1),
               interval_field("per GB surviving", summary.pause_ms_per_gb_surviving, 0),
               interval_field("metadata MB", summary.metadata_mb, 1),
               interval_field("peak resident MB", summary.peak_resident_mb, 1)});
  }
  return table;
}

}  // namespace lab
