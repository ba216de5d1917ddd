#include "lab/report/figure_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "lab/report/timeline_data.h"

namespace lab {
namespace {

using Row = Table::Row;

Table::Field value_field(std::string column, double value, int digits = 7) {
  return number_field(std::move(column), std::isfinite(value) ? fmt::format("{:.{}g}", value, digits) : "");
}

Row estimate_fields(const std::string& column, const Estimate& estimate) {
  return {value_field(column, estimate.mean), value_field(column + "_ci95", estimate.margin)};
}

Row operator+(Row first, const Row& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Windows of 0.01 ms and up, evenly spaced on a log scale.
std::vector<double> windows_up_to(double longest) {
  constexpr double kPerDecade = 8;
  std::vector<double> windows;
  for (int i = 0; 0.01 * std::pow(10, i / kPerDecade) < longest; i++)
    windows.push_back(0.01 * std::pow(10, i / kPerDecade));
  windows.push_back(longest);
  return windows;
}

/// What the recordings of one summary's runs add up to.
struct Details {
  explicit Details(const Summary& summary) {
    if (!summary.has_recordings || summary.completed.empty()) return;
    double shortest = INFINITY;
    for (const Run* run : summary.completed) shortest = std::fmin(shortest, run->measured.wall_ms);
    windows = windows_up_to(shortest);
    mmu.resize(windows.size());
    bmu.resize(windows.size());
    for (const Run* run : summary.completed) {
      Recording recording = recording_of(*run).value();
      add(recording);
      read_requests(run->place / kRequestsFile, requests);
      if (run == summary.completed[0]) first_run = timeline_points(recording);
    }
  }

  void add(const Recording& recording) {
    std::ranges::copy(recording.pause_lengths(), std::back_inserter(pauses));
    gc::PauseTimeline timeline = recording.timeline();
    for (size_t i = 0; i < windows.size(); i++) {
      mmu[i].push_back(100 * timeline.mmu(windows[i]));
      bmu[i].push_back(100 * timeline.bmu(windows[i]));
    }
    for (const auto& [name, ms] : recording.phase_ms()) phase_ms[name] += ms;
    for (const gc::Cohort& cohort : recording.lifetimes) {
      cohorts[cohort.max_age].bytes += cohort.bytes;
      cohorts[cohort.max_age].live_bytes += cohort.live_bytes;
    }
  }

  std::vector<double> pauses;
  RequestTimes requests;
  std::vector<double> windows;
  std::vector<std::vector<double>> mmu;  ///< By window, then by run.
  std::vector<std::vector<double>> bmu;
  std::map<std::string, double> phase_ms;
  std::map<size_t, gc::Cohort> cohorts;
  std::vector<TimelinePoint> first_run;
};

class FigureData {
 public:
  void add_against_heap(const Group& group, const Summary& summary) {
    start(group, summary);
    add_mean("wall-time", "wall_ms", summary.wall_ms);
    add_mean("cpu-time", "cpu_ms", summary.cpu_ms);
    add_mean("collector-cost", "collector_cpu_ms", summary.collector_cpu_ms);
    add_mean("throughput", "throughput_percent", summary.throughput * 100);
    add_mean("overhead-wall", "overhead", summary.overhead_wall);
    add_mean("overhead-cpu", "overhead", summary.overhead_cpu);
    add("trade-off",
        Row{value_field("pause_p99_ms", summary.pauses.p99)} +
            estimate_fields("throughput_percent", summary.throughput * 100),
        summary.pauses.count > 0, no_pauses());
  }

  void add_panel(const Group& group, const Summary& summary) {
    start(group, summary);
    const Distribution& pauses = summary.pauses;
    add("pauses",
        {value_field("min_ms", pauses.min), value_field("p25_ms", pauses.p25), value_field("p50_ms", pauses.p50),
         value_field("p75_ms", pauses.p75), value_field("p99_ms", pauses.p99), value_field("max_ms", pauses.max)},
        pauses.count > 0, no_pauses());
    add_mean("fragmentation", "peak_holes_percent", summary.peak_holes_percent);
    add("memory",
        Row{value_field("metadata_mb", summary.metadata_mb.mean)} +
            estimate_fields("peak_resident_mb", summary.peak_resident_mb),
        summary.peak_resident_mb.mean >= 0, "not measured");
    if (!summary.conditions.setting.empty()) add_sweep(summary);

    Details details(summary);
    add_percentiles("pause-percentiles", std::move(details.pauses), no_pauses());
    if (std::ranges::any_of(group.summaries, [](const Summary& each) { return each.latency.count > 0; })) {
      add_percentiles("latency", std::move(details.requests.latency_ms), "not measured");
      add_percentiles("service-time", std::move(details.requests.service_ms), "not measured");
    }
    add_utilisation("mmu", details.windows, details.mmu);
    add_utilisation("bmu", details.windows, details.bmu);
    add_phases(details.phase_ms);
    add_occupancy(details.first_run);
    add_lifetimes(details.cohorts);
  }

  std::map<std::string, Table> tables() && {
    std::erase_if(tables_, [&](const auto& table) { return !has_values_.contains(table.first); });
    return std::move(tables_);
  }

 private:
  void start(const Group& group, const Summary& summary) {
    summary_ = &summary;
    const Conditions& conditions = summary.conditions;
    conditions_ = {text_field("panel", group.title()),       text_field("workload", conditions.workload),
                   text_field("heap", conditions.heap),      value_field("heap_mb", conditions.heap_bytes / kMegabyte),
                   text_field("config", conditions.label()), text_field("collector", conditions.collector)};
  }

  const char* no_pauses() const { return summary_->has_recordings ? "no pauses" : "its files are gone"; }

  void add(const std::string& figure, const Row& values, bool has_value = true, const char* otherwise = "") {
    std::string note = summary_->failures_text();
    if (has_value) has_values_.insert(figure);
    if (!has_value && !summary_->completed.empty()) note += (note.empty() ? "" : ", ") + std::string(otherwise);
    tables_[figure].add(conditions_ + values + Row{text_field("note", note)});
  }

  void add_mean(const std::string& figure, const std::string& column, const Estimate& mean, const Row& more = {}) {
    add(figure, more + estimate_fields(column, mean), std::isfinite(mean.mean), "not measured");
  }

  void add_sweep(const Summary& summary) {
    Conditions base = summary.conditions;
    base.config.resize(base.config.size() - std::min(base.config.size(), base.setting.size() + 1));
    Row place = {text_field("series", base.label()), text_field("setting", base.setting)};
    add_mean("sweep-wall", "wall_ms", summary.wall_ms, place);
    add_mean("sweep-pause", "pause_total_ms", summary.pause_total_ms, place);
  }

  /// Steps that are even in the number of nines, up to the greatest of the times.
  void add_percentiles(const std::string& figure, std::vector<double> times, const char* otherwise) {
    constexpr double kStepsPerNine = 16;
    std::ranges::sort(times);
    auto fields = [](double percent, double ms) {
      return Row{value_field("percentile", percent, 10), value_field("time_ms", ms)};
    };
    if (times.empty()) return add(figure, fields(kNotMeasured, kNotMeasured), false, otherwise);
    for (int step = 0;; step++) {
      double one_in = std::pow(10, step / kStepsPerNine);
      add(figure, fields(100 - 100 / one_in, gc::percentile(times, 100 - 100 / one_in)));
      if (one_in > times.size()) return;
    }
  }

  void add_utilisation(const std::string& figure, const std::vector<double>& windows,
                       const std::vector<std::vector<double>>& shares) {
    auto fields = [](double window, const Estimate& share) {
      return Row{value_field("window_ms", window)} + estimate_fields("utilisation_percent", share);
    };
    if (windows.empty()) add(figure, fields(kNotMeasured, {}), false, no_pauses());
    for (size_t i = 0; i < windows.size(); i++) add(figure, fields(windows[i], estimate(shares[i])));
  }

  void add_phases(const std::map<std::string, double>& phase_ms) {
    double total = 0;
    for (const auto& [name, ms] : phase_ms) total += ms;
    auto fields = [&](const std::string& name, double ms) {
      return Row{text_field("phase", name), value_field("ms_per_run", ms / summary_->completed.size()),
                 value_field("share_percent", 100 * ms / total)};
    };
    if (total == 0) return add("phases", fields("", kNotMeasured), false, no_pauses());
    for (const auto& [name, ms] : phase_ms) add("phases", fields(name, ms));
  }

  /// An age that under half of the collections met is left out: that is mostly the first, which sees start-up's data.
  void add_lifetimes(const std::map<size_t, gc::Cohort>& cohorts) {
    size_t younger = 0;
    for (const auto& [age, cohort] : cohorts) {
      double collections = static_cast<double>(cohort.bytes) / (age - std::exchange(younger, age));
      if (!(2 * collections > static_cast<double>(cohorts.begin()->second.bytes) / cohorts.begin()->first)) return;
      add("lifetimes",
          {value_field("age_kb", age / 1024.0), value_field("alive_percent", 100.0 * cohort.live_bytes / cohort.bytes),
           value_field("collections", collections)});
    }
  }

  void add_occupancy(const std::vector<TimelinePoint>& points) {
    auto fields = [](const TimelinePoint& point) {
      return Row{text_field("what", point.what), value_field("time_ms", point.start), value_field("end_ms", point.end),
                 value_field("used_mb", point.used / kMegabyte)};
    };
    if (points.empty()) add("occupancy", fields({}), false, no_pauses());
    for (const TimelinePoint& point : points) add("occupancy", fields(point));
  }

  const Summary* summary_ = nullptr;
  Row conditions_;
  std::map<std::string, Table> tables_;
  std::set<std::string> has_values_;
};

}  // namespace

std::map<std::string, Table> figure_data(const Selection& selection) {
  FigureData data;
  for (const Group* group : selection.every_heap) {
    for (const Summary& summary : group->summaries) data.add_against_heap(*group, summary);
  }
  for (const Group* group : selection.panels) {
    for (const Summary& summary : group->summaries) data.add_panel(*group, summary);
  }
  return std::move(data).tables();
}

}  // namespace lab
