#include <algorithm>
#include <cmath>
#include <utility>

#include "lab/report/figures/figure_data.h"
#include "lab/report/figures/timeline_data.h"

namespace lab {
namespace {

using Row = Table::Row;

/// All timelines together have about this many slices, so that a report stays small enough to mail.
constexpr size_t kSliceBudget = 30'000;
constexpr size_t kFewestSlices = 25;

/// Windows of 0.01 ms and up, evenly spaced on a log scale.
std::vector<double> windows_up_to(double longest) {
  constexpr double kPerDecade = 8;
  std::vector<double> windows;
  for (int i = 0; 0.01 * std::pow(10, i / kPerDecade) < longest; i++) {
    windows.push_back(0.01 * std::pow(10, i / kPerDecade));
  }
  windows.push_back(longest);
  return windows;
}

/// Adds up the recordings of one summary's runs, and makes rows of them.
class Recordings {
 public:
  Recordings(Datasets& data, size_t place, const Summary& summary, size_t slices)
      : data_(data), place_(place), summary_(summary) {
    if (!summary.has_recordings || summary.completed.empty()) return;
    double shortest = INFINITY;
    for (const Run* run : summary.completed) shortest = std::fmin(shortest, run->measured.wall_ms);
    if (summary.pause_total_ms.mean >= 0) windows_ = windows_up_to(shortest);
    mmu_.resize(windows_.size());
    bmu_.resize(windows_.size());
    for (const Run* run : summary.completed) {
      const auto recording = recording_of(*run);
      if (!recording) continue;
      read(*recording);
      if (run == summary.completed[0]) first_run_ = timeline_points(*recording, slices);
      RequestTimes requests;
      read_requests(run->place / kRequestsFile, requests);
      latency_.add(requests.latency_ms);
      service_.add(requests.service_ms);
    }
  }

  void add_rows() {
    add_percentiles("pause-percentiles", pauses_, why_no_pauses(summary_));
    add_percentiles("latency", latency_, "no requests");
    add_percentiles("service-time", service_, "no requests");
    add_utilisation("mmu", mmu_);
    add_utilisation("bmu", bmu_);
    add_phases();
    add_lifetimes();
    add_occupancy();
  }

 private:
  void read(const Recording& recording) {
    if (recording.knows_pauses) pauses_.add(recording.pause_lengths());
    const gc::PauseTimeline timeline = recording.timeline();
    for (size_t i = 0; i < windows_.size(); i++) {
      mmu_[i].push_back(100 * timeline.mmu(windows_[i]));
      bmu_[i].push_back(100 * timeline.bmu(windows_[i]));
    }
    for (const auto& [name, ms] : recording.phase_ms()) phase_ms_[name] += ms;
    for (const gc::Cohort& cohort : recording.lifetimes) {
      cohorts_[cohort.max_age].bytes += cohort.bytes;
      cohorts_[cohort.max_age].live_bytes += cohort.live_bytes;
    }
  }

  void add_missing(const char* figure, Row fields) {
    data_.add(figure, place_, std::move(fields), false, why_no_pauses(summary_));
  }

  /// Steps that are even in the number of nines. The median and each whole nine have an interval.
  void add_percentiles(const char* figure, Pool& times, const char* otherwise) {
    constexpr int kStepsPerNine = 10;
    constexpr int kNines = 4;
    constexpr int kMedianStep = 3;
    auto fields = [](double percent, const Percentile& time) {
      return Row{value_field("percentile", percent, 7)} + interval_fields("time_ms", time.value, time.low, time.high);
    };
    if (times.size() == 0) return data_.add(figure, place_, fields(kNotMeasured, {}), false, otherwise);
    for (int step = 0; step <= kNines * kStepsPerNine; step++) {
      const double percent = step == kMedianStep ? 50 : 100 - 100 / std::pow(10, 1.0 * step / kStepsPerNine);
      if (step > 0 && !times.allows(percent)) return;
      const bool has_interval = step == kMedianStep || (step > 0 && step % kStepsPerNine == 0);
      data_.add(figure, place_,
                fields(percent, has_interval ? times.at(percent) : Percentile{times.value_at(percent)}));
    }
  }

  /// Of the windows that are too short to leave anything to the program, only the longest is kept.
  void add_utilisation(const char* figure, const std::vector<std::vector<double>>& shares) {
    auto fields = [](double window, const Estimate& share) {
      return Row{value_field("window_ms", window, 4)} + estimate_fields("utilisation_percent", share);
    };
    if (windows_.empty()) add_missing(figure, fields(kNotMeasured, {}));
    for (size_t i = 0; i < windows_.size(); i++) {
      if (i + 1 < windows_.size() && estimate(shares[i + 1]).mean == 0) continue;
      data_.add(figure, place_, fields(windows_[i], estimate(shares[i])));
    }
  }

  void add_phases() {
    double total = 0;
    for (const auto& [name, ms] : phase_ms_) total += ms;
    auto fields = [&](const std::string& name, double ms) {
      return Row{text_field("phase", name), value_field("ms_per_run", ms / summary_.completed.size()),
                 value_field("share_percent", 100 * ms / total)};
    };
    if (total == 0) return add_missing("phases", fields("", kNotMeasured));
    for (const auto& [name, ms] : phase_ms_) data_.add("phases", place_, fields(name, ms));
  }

  /// An age that under half of the collections met is left out: that is mostly the first, which sees start-up's data.
  void add_lifetimes() {
    size_t younger = 0;
    for (const auto& [age, cohort] : cohorts_) {
      double collections = static_cast<double>(cohort.bytes) / (age - std::exchange(younger, age));
      if (!(2 * collections > static_cast<double>(cohorts_.begin()->second.bytes) / cohorts_.begin()->first)) return;
      data_.add(
          "lifetimes", place_,
          {value_field("age_kb", age / 1024.0), value_field("alive_percent", 100.0 * cohort.live_bytes / cohort.bytes),
           value_field("collections", collections)});
    }
  }

  void add_occupancy() {
    constexpr int kTimeDigits = 10;
    auto fields = [](const TimelinePoint& point) {
      auto time = [](const char* column, double ms) {
        return value_field(column, std::round(ms * 1000) / 1000, kTimeDigits);
      };
      return Row{text_field("what", point.what), time("time_ms", point.start), time("end_ms", point.end),
                 value_field("used_mb", point.used / kMegabyte, 4), value_field("joined", point.joined)};
    };
    if (first_run_.empty()) add_missing("occupancy", fields({}));
    for (const TimelinePoint& point : first_run_) data_.add("occupancy", place_, fields(point));
  }

  Datasets& data_;
  const size_t place_;
  const Summary& summary_;
  Pool pauses_;
  Pool latency_;
  Pool service_;
  std::vector<double> windows_;
  std::vector<std::vector<double>> mmu_;  ///< By window, then by run.
  std::vector<std::vector<double>> bmu_;
  std::map<std::string, double> phase_ms_;
  std::map<size_t, gc::Cohort> cohorts_;
  std::vector<TimelinePoint> first_run_;
};

}  // namespace

void add_recordings(Datasets& data, const Analysis& analysis) {
  const size_t slices = std::max(kSliceBudget / (data.places().size() + 2), kFewestSlices);
  for_each_summary(data, analysis,
                   [&](size_t place, const Summary& summary) { Recordings(data, place, summary, slices).add_rows(); });
}

}  // namespace lab
