#include "lab/recordings/recording.h"

#include <algorithm>
#include <cmath>

namespace lab {
namespace {

/// Keeps what lies in the window, and cuts what crosses its edges.
template <class Interval>
void clip(std::vector<Interval>& intervals, double from, double to) {
  std::erase_if(intervals, [&](const Interval& each) { return each.end <= from || each.start >= to; });
  for (Interval& each : intervals) {
    each.start = std::max(each.start, from);
    each.end = std::min(each.end, to);
  }
}

/// By linear interpolation, from nothing at time 0.
double total_at(const std::vector<Recording::Progress>& rows, double time) {
  auto next = std::ranges::upper_bound(rows, time, {}, &Recording::Progress::time);
  Recording::Progress last = next == rows.begin() ? Recording::Progress{0, 0} : next[-1];
  if (next == rows.end() || time <= last.time) return last.total;
  return std::lerp(last.total, next->total, (time - last.time) / (next->time - last.time));
}

/// A pause that an edge of the window cuts counts for its share.
void share_out_pauses(Recording& recording, double from, double to) {
  double cpu_ms = 0;
  double surviving_bytes = 0;
  recording.peak_hole_bytes = kNotMeasured;
  for (Recording::Pause& pause : recording.pauses) {
    if (pause.end <= from || pause.start >= to) continue;
    if (pause.start < from || pause.end > to) {
      double share = (std::min(pause.end, to) - std::max(pause.start, from)) / (pause.end - pause.start);
      pause.cpu_ms *= static_cast<float>(share);
      pause.surviving_bytes *= share;
      for (uint32_t i = pause.last_phase; i != 0; i = recording.phases[i].previous) {
        recording.phases[i].ms *= static_cast<float>(share);
      }
    }
    cpu_ms += pause.cpu_ms;
    surviving_bytes += std::fmax(pause.surviving_bytes, 0);
    recording.peak_hole_bytes = std::fmax(recording.peak_hole_bytes, pause.hole_bytes);
  }
  if (!std::isnan(recording.pause_cpu_ms)) recording.pause_cpu_ms = cpu_ms;
  if (!std::isnan(recording.surviving_bytes)) recording.surviving_bytes = surviving_bytes;
}

void share_out_progress(Recording& recording, double from, double to) {
  for (auto [name, member] : kRunningTotals) {
    auto found = recording.progress.find(name);
    if (found == recording.progress.end()) {
      if (recording.*member != 0) recording.*member = kNotMeasured;
      continue;
    }
    std::vector<Recording::Progress>& rows = found->second;
    double before = total_at(rows, from);
    recording.*member = total_at(rows, to) - before;
    std::erase_if(rows, [&](Recording::Progress row) { return row.time <= from || row.time >= to; });
    for (Recording::Progress& row : rows) row.total -= before;
    rows.push_back({to, recording.*member});
  }
}

}  // namespace

uint32_t Names::number_of(std::string_view name) {
  auto found = numbers_.find(name);
  if (found != numbers_.end()) return found->second;
  names_.emplace_back(name);
  return numbers_[names_.back()] = names_.size() - 1;
}

Recording::Pause& Recording::add_pause(std::string_view kind, std::string_view cause, double start, double duration,
                                       double resolution) {
  if (!pauses.empty() && start > pauses.back().end - resolution) start = std::max(start, pauses.back().end);
  Pause& pause = pauses.emplace_back();
  pause.start = start;
  pause.end = start + duration;
  pause.kind = names.number_of(kind);
  pause.cause = names.number_of(cause);
  return pause;
}

void Recording::add_phase(Pause& pause, std::string_view name, double duration) {
  phases.push_back({static_cast<float>(duration), names.number_of(name), pause.last_phase});
  pause.last_phase = phases.size() - 1;
}

void Recording::restrict_to(double from_ms, double to_ms) {
  // A log ends with its last line, which may come before the window does.
  double from = std::max(from_ms, 0.0);
  double to = std::max(from, std::isfinite(to_ms) ? to_ms : wall_ms);
  if (knows_pauses) startup_pause_ms = gc::PauseTimeline({pauses.begin(), pauses.end()}, from).total();
  if (format > 1) {
    share_out_pauses(*this, from, to);
    share_out_progress(*this, from, to);
  }
  for (Pause& pause : pauses) {
    if (pause.start < from) pause.used_before = kNotMeasured;
    if (pause.end > to) pause.used_after = kNotMeasured;
  }
  clip(pauses, from, to);
  clip(concurrent_phases, from, to);
  std::erase_if(occupancy_between_pauses, [&](Occupancy point) { return point.time < from || point.time > to; });
  wall_ms = to;
  move_origin_to(from);
}

void Recording::move_origin_to(double time) {
  auto move = [&](gc::Interval& interval) { interval = {std::max(0.0, interval.start - time), interval.end - time}; };
  std::ranges::for_each(pauses, move);
  std::ranges::for_each(concurrent_phases, move);
  for (Occupancy& point : occupancy_between_pauses) point.time = std::max(0.0, point.time - time);
  for (auto& [name, rows] : progress) {
    for (Progress& row : rows) row.time -= time;
  }
  wall_ms -= time;
  clock_origin_ms += time;
}

void Recording::use_format_1() {
  if (format == 1) return;
  format = 1;
  std::erase_if(pauses, [&](const Pause& each) {
    return names[each.kind] == kSafepoint || names[each.kind] == kPacing || names[each.cause] == kAwaitedCollection;
  });
  allocated_bytes = kNotMeasured;
}

double Recording::collector_cpu_ms() const {
  if (format > 1 && !concurrent_phases.empty() && std::isnan(concurrent_cpu_ms)) return kNotMeasured;
  double sum = pause_cpu_ms;
  for (double part : {concurrent_cpu_ms, sweep_cpu_ms, pretouch_cpu_ms, pacing_cpu_ms, barrier_cpu_ms}) {
    sum += std::fmax(part, 0);
  }
  return sum;
}

bool Recording::is_collection(const Pause& pause) const {
  const std::string& kind = names[pause.kind];
  return kind != kSafepoint && kind != kStall && kind != kPacing;
}

double Recording::collections() const {
  auto count = std::ranges::count_if(pauses, [&](const Pause& pause) { return is_collection(pause); });
  // Before JDK 13, a stop's line does not say what it was for.
  bool has_only_nameless_stops = count == 0 && !pauses.empty() && pauses[0].cause == 0;
  return knows_pauses && !has_only_nameless_stops ? static_cast<double>(count) : kNotMeasured;
}

std::map<std::string, double> Recording::phase_ms() const {
  std::map<std::pair<uint32_t, uint32_t>, double> sums;
  std::map<std::string, double> named = whole_run_phase_ms;
  for (const Pause& pause : pauses) {
    for (uint32_t i = pause.last_phase; i != 0; i = phases[i].previous)
      sums[{pause.kind, phases[i].name}] += phases[i].ms;
    if (pause.last_phase == 0 && whole_run_phase_ms.empty()) sums[{pause.kind, 0}] += pause.end - pause.start;
  }
  for (const auto& [phase, ms] : sums) {
    const std::string& kind = names[phase.first];
    named[kind == kStall ? kStallPhase : kind + ": " + (phase.second == 0 ? "whole pause" : names[phase.second])] += ms;
  }
  double unnamed = timeline().total() + (whole_run_phase_ms.empty() ? 0 : std::fmax(startup_pause_ms, 0));
  double rounding = unnamed * std::numeric_limits<float>::epsilon();
  for (const auto& [name, ms] : named) unnamed -= ms;
  if (unnamed > rounding) named["outside any phase"] = unnamed;
  return named;
}

std::vector<Recording::Occupancy> Recording::occupancy() const {
  std::vector<Occupancy> points = occupancy_between_pauses;
  points.reserve(points.size() + 2 * pauses.size());
  for (const Pause& pause : pauses) {
    if (!std::isnan(pause.used_before)) points.push_back({pause.start, pause.used_before});
    if (!std::isnan(pause.used_after)) points.push_back({pause.end, pause.used_after});
  }
  // At one rounded time, the fuller heap is the one before the pause.
  std::ranges::sort(points, {}, [](Occupancy point) { return std::pair(point.time, -point.used); });
  return points;
}

std::vector<double> Recording::pause_lengths() const {
  gc::PauseTimeline merged = timeline();
  std::vector<double> lengths(merged.pauses().size());
  std::ranges::transform(merged.pauses(), lengths.begin(), [](gc::Interval pause) { return pause.end - pause.start; });
  return lengths;
}

}  // namespace lab
