#include "lab/recordings/recording.h"

#include <algorithm>
#include <cstring>
#include <fstream>

#include "gc/config/input.h"

namespace lab {
namespace {

void drop_until(std::vector<gc::Interval>& intervals, double time) {
  std::erase_if(intervals, [&](gc::Interval interval) { return interval.end <= time; });
  for (gc::Interval& interval : intervals) interval = {std::max(0.0, interval.start - time), interval.end - time};
}

}  // namespace

void Recording::add_pause(double start, double duration, double resolution) {
  if (!pauses.empty() && start > pauses.back().end - resolution) start = std::max(start, pauses.back().end);
  pauses.push_back({start, start + duration});
}

void Recording::sort_occupancy() {
  // At one rounded time, the fuller heap is the one before the pause.
  std::ranges::sort(occupancy, {}, [](Occupancy point) { return std::pair(point.time, -point.used); });
}

void Recording::begin_at(double time) {
  startup_pause_ms = gc::PauseTimeline(pauses, std::max(time, 0.0)).total();
  wall_ms = std::max(0.0, wall_ms - time);
  drop_until(pauses, time);
  drop_until(concurrent_phases, time);
  std::erase_if(occupancy, [&](Occupancy point) { return point.time < time; });
  for (Occupancy& point : occupancy) point.time -= time;
}

std::vector<double> Recording::pause_lengths() const {
  gc::PauseTimeline merged = timeline();
  std::vector<double> lengths(merged.pauses().size());
  std::ranges::transform(merged.pauses(), lengths.begin(), [](gc::Interval pause) { return pause.end - pause.start; });
  return lengths;
}

Recording read_recording(const std::filesystem::path& file) {
  std::ifstream in(file);
  if (!in) throw gc::InputError("cannot read " + file.string() + ": " + std::strerror(errno));
  char first = 0;
  while (in >> first && (first & 0x80) != 0) continue;  // A byte order mark.
  return first == '{' ? read_statistics(file) : read_log(file);
}

}  // namespace lab
