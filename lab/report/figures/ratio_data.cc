#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lab/report/figures/figure_data.h"

namespace lab {
namespace {

using Row = Table::Row;

/// The page holds no more ratios than this. Past it, only the first configs can be chosen as the baseline there.
constexpr size_t kMostRatios = 300'000;

/// The user's, or else the best of the headline.
std::string own_baseline(const Analysis& analysis) {
  if (!analysis.baseline().empty()) return analysis.baseline();
  // One that never paused would leave the figures of pauses empty.
  for (const Metric& metric : analysis.metrics()) {
    for (const Entry* entry : analysis.ranking(analysis.headline(), metric)) {
      if (entry->has_ratios(kTotalPause)) return entry->label;
    }
  }
  return analysis.labels()[0];
}

std::vector<std::string> baselines_of(const Analysis& analysis, size_t places) {
  const size_t most = kMostRatios / std::max<size_t>(places * analysis.metrics().size(), 1);
  std::vector<std::string> baselines = {own_baseline(analysis)};
  for (const std::string& label : analysis.labels()) {
    if (label != baselines[0] && baselines.size() < most) baselines.push_back(label);
  }
  return baselines;
}

Table::Field shown_field(const Difference& difference) {
  return text_field("shown", std::isnan(difference.ratio) ? "" : fmt::to_string(difference.is_shown));
}

const char* why_no_ratio(const Entry& entry, const Metric& metric) {
  if (entry.has_ratios(metric)) return "no baseline";
  return entry.series[metric.index].has_zero() ? "runs with no pause" : "not measured";
}

void add_scope(Datasets& data, const Analysis& analysis, const Scope& scope, const Metric& metric,
               const std::string& label) {
  const Entry* baseline = scope.find(label);
  for (const Entry& entry : scope.entries) {
    Difference difference;
    if (baseline != nullptr && baseline != &entry) difference = analysis.difference(entry, *baseline, metric);
    const double ratio = baseline == &entry && entry.has_ratios(metric) ? 1 : difference.ratio;
    const Row values = Row{text_field("baseline", label)} +
                       interval_fields("ratio", ratio, difference.low, difference.high) + Row{shown_field(difference)};
    auto add = [&](std::string_view figure, Row row) {
      data.add(figure, data.place_of(scope, entry), std::move(row), ratio > 0, why_no_ratio(entry, metric));
    };
    add(ratios_figure(metric), values);
    if (!scope.is_mean() || scope.heap == kAll) continue;
    add("geometric-means",
        Row{text_field("metric", metric.name), number_field("workloads", scope.counted[metric.index].size())} + values);
  }
}

void add_change(Datasets& data, const Analysis& analysis, const FolderChange& change) {
  for (auto [figure, metric] :
       {std::pair{"change-wall", kWallTime}, {"change-cpu", kCpuTime}, {"change-pause", kTotalPause}}) {
    const Difference difference = analysis.difference(*change.after, *change.before, metric);
    auto percent = [](double ratio) { return 100 * (ratio - 1); };
    data.add(figure, data.place_of(*change.scope, *change.after),
             interval_fields("change_percent", percent(difference.ratio), percent(difference.low),
                             percent(difference.high)) +
                 Row{shown_field(difference), text_field("against", change.before->label)},
             difference.ratio > 0, why_no_ratio(*change.after, metric));
  }
}

}  // namespace

void add_ratios(Datasets& data, const Analysis& analysis) {
  if (analysis.labels().size() < 2) return;
  data.baselines = baselines_of(analysis, data.places().size());
  for (const Scope& scope : analysis.scopes()) {
    for (const Metric& metric : analysis.metrics()) {
      auto has_ratios = [&](const Entry& entry) { return entry.has_ratios(metric); };
      if (std::ranges::none_of(scope.entries, has_ratios)) continue;
      for (const std::string& baseline : data.baselines) add_scope(data, analysis, scope, metric, baseline);
    }
  }
  for (const FolderChange& change : analysis.changes()) add_change(data, analysis, change);
}

}  // namespace lab
