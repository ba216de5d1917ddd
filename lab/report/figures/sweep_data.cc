#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lab/report/figures/figure_data.h"

namespace lab {
namespace {

using Row = Table::Row;

/// Where a summary is drawn: one option is its x axis, a second sets its line apart, and the others its panel.
struct SweepPoint {
  size_t place;
  const Summary* summary;
  std::string option{};
  std::string value{};
  std::string series{};
  std::string where{};  ///< The workload and heap.
  std::string rest{};
};

/// How many values each swept option takes.
std::map<std::string, size_t> value_counts(const Datasets& data, const Analysis& analysis) {
  std::set<std::pair<std::string, std::string>> settings;
  for_each_summary(data, analysis, [&](size_t, const Summary& summary) {
    for (const auto& setting : summary.conditions.swept()) settings.insert(setting);
  });
  std::map<std::string, size_t> counts;
  for (const auto& [option, value] : settings) counts[option]++;
  return counts;
}

std::string in_heap(const std::string& workload, const Conditions& conditions) {
  return conditions.heap == "own" ? workload : fmt::format("{} in {}", workload, conditions.heap);
}

SweepPoint point_of(size_t place, const Summary& summary, const std::map<std::string, size_t>& counts) {
  constexpr size_t kMostLines = 6;
  Conditions line = summary.conditions;
  line.config = line.base_config();
  SweepPoint point{.place = place, .summary = &summary, .where = in_heap(line.base_workload(), line)};

  const auto swept = summary.conditions.swept();
  std::vector<std::pair<std::string, std::string>> settings(swept.begin(), swept.end());
  std::ranges::sort(settings, std::greater(),
                    [&](const auto& each) { return std::pair(counts.at(each.first), each.first); });
  bool has_line_option = false;
  for (const auto& [option, value] : settings) {
    // Seeds have no order, and so make no line.
    const bool is_axis = option != "seed" && counts.at(option) > 1;
    if (is_axis && point.option.empty()) {
      std::tie(point.option, point.value) = std::tie(option, value);
    } else if (is_axis && counts.at(option) <= kMostLines && !has_line_option) {
      line.config += fmt::format(" {}={}", option, value);
      has_line_option = true;
    } else {
      point.rest += fmt::format(", {}={}", option, value);
    }
  }
  point.series = line.label();
  return point;
}

Row percentile_fields(const std::string& column, const Percentile& percentile) {
  return interval_fields(column, percentile.value, percentile.low, percentile.high);
}

const char* why_no_latency(const Summary& summary) {
  return summary.latency.count > 0 ? "too few requests" : "not measured";
}

void add_point(Datasets& data, const SweepPoint& point, const Look& look, bool has_one_axis) {
  const Summary& summary = *point.summary;
  const Row place = {text_field("sweep_place", point.where),
                     text_field("sweep_panel", point.where + point.rest + (has_one_axis ? "" : ", by " + point.option)),
                     text_field("series", point.series),
                     text_field("series_colour", look.colour),
                     text_field("series_marker", look.marker),
                     text_field("option", point.option),
                     text_field("value", point.value)};
  auto add = [&](const char* figure, const char* column, const Estimate& mean) {
    data.add(figure, point.place, place + estimate_fields(column, mean), std::isfinite(mean.mean));
  };
  add("sweep-wall", "wall_ms", summary.wall_ms);
  add("sweep-cpu", "cpu_ms", summary.cpu_ms);
  add("sweep-pause", "pause_total_ms", summary.pause_total_ms);
  add("sweep-longest-pause", "pause_max_ms", summary.pause_max_ms);
  const Percentile& p99 = summary.latency.tail[1];
  data.add("sweep-latency", point.place, place + percentile_fields("latency_p99_ms", p99), p99.value >= 0,
           why_no_latency(summary));
}

void add_options(Datasets& data, const Analysis& analysis) {
  const auto counts = value_counts(data, analysis);
  std::vector<SweepPoint> points;
  std::vector<Drawn> lines;
  std::set<std::string> axes;
  for_each_summary(data, analysis, [&](size_t place, const Summary& summary) {
    SweepPoint point = point_of(place, summary, counts);
    if (point.option.empty()) return;
    lines.push_back({point.series, summary.conditions.collector});
    axes.insert(point.option);
    points.push_back(std::move(point));
  });
  const auto looks = choose_looks(lines);
  for (const SweepPoint& point : points) add_point(data, point, looks.at(point.series), axes.size() == 1);
}

void add_loads(Datasets& data, const Analysis& analysis) {
  constexpr std::array kFigureOfTail = {"load-p50", "load-p99", "load-p99.9"};
  std::map<std::string, std::set<double>> loads;
  for_each_summary(data, analysis, [&](size_t, const Summary& summary) {
    loads[summary.conditions.workload_without_load()].insert(summary.conditions.offered_load);
  });
  for_each_summary(data, analysis, [&](size_t place, const Summary& summary) {
    const Conditions& conditions = summary.conditions;
    if (loads.at(conditions.workload_without_load()).size() < 2) return;
    const Row load = {text_field("load_panel", in_heap(conditions.workload_without_load(), conditions)),
                      value_field("offered_load", conditions.offered_load)};
    for (size_t i = 0; i < kFigureOfTail.size(); i++) {
      const Percentile& latency = summary.latency.tail[i];
      data.add(kFigureOfTail[i], place, load + percentile_fields("latency_ms", latency), latency.value >= 0,
               why_no_latency(summary));
    }
  });
}

}  // namespace

void add_sweeps(Datasets& data, const Analysis& analysis) {
  add_options(data, analysis);
  add_loads(data, analysis);
}

}  // namespace lab
