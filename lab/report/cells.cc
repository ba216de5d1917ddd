#include "lab/report/cells.h"

#include <fmt/format.h>

#include <cmath>

#include "lab/report/words.h"

namespace lab {
namespace {

Sheet::Cell ratio_cell(const Difference& difference) {
  if (std::isnan(difference.ratio)) return {};
  std::string interval = std::isnan(difference.low) ? "a single run gives no interval"
                                                    : fmt::format("95% interval {} to {}", times_text(difference.low),
                                                                  times_text(difference.high));
  return {ratio_text(difference), difference.ratio,
          fmt::format("{}; {}", difference.is_shown ? "Shown" : "Not shown", interval),
          difference.is_shown ? Sheet::Mark::shown : Sheet::Mark::not_shown};
}

}  // namespace

Sheet::Field name_field(std::string column, std::string name) { return {{std::move(column)}, {std::move(name)}}; }

Sheet::Field value_field(std::string column, Sheet::Cell cell) { return {{std::move(column), true}, std::move(cell)}; }

Sheet::Cell plain_cell(double value) { return {short_number(value), value}; }

std::string heading_of(const Metric& metric) { return fmt::format("{} ({})", metric.name, metric.unit); }

Sheet::Field ratio_field(const Analysis& analysis, const Entry& config, const Entry* baseline, const Metric& metric) {
  Sheet::Field field{{fmt::format("{} ratio", metric.name), true, metric}, {}};
  if (baseline == &config) {
    field.cell = {"1", 1, "The ratios are to this", Sheet::Mark::reference};
  } else if (baseline != nullptr) {
    field.cell = ratio_cell(analysis.difference(config, *baseline, metric));
  }
  return field;
}

Sheet::Fields place_fields(const Scope& scope, const Entry& entry) {
  return {name_field("workload", scope.workload), name_field("heap", scope.heap), name_field("config", entry.label)};
}

Sheet::Row tags_of(const Scope& scope, const Entry& entry) {
  return {.config = entry.label, .workload = scope.workload, .heap = scope.heap};
}

double mean_over(const Entry& entry, Measure measure) {
  std::map<std::string, std::vector<double>> by_workload;
  for (const Summary* each : entry.summaries)
    by_workload[each->conditions.base_workload()].push_back((each->*measure).mean);
  std::vector<double> means;
  means.reserve(by_workload.size());
  for (const auto& [workload, values] : by_workload) means.push_back(geometric_mean(values));
  return geometric_mean(means);
}

}  // namespace lab
