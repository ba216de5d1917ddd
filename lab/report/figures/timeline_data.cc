#include "lab/report/figures/timeline_data.h"

#include <algorithm>

namespace lab {
namespace {

/// Calls `use` with each stretch of items that start within a slice's length of the first.
template <class Item>
void for_each_slice(std::span<const Item> items, double Item::* time, double slice_ms, auto use) {
  for (auto first = items.begin(); first != items.end();) {
    auto end =
        std::find_if(first + 1, items.end(), [&](const Item& item) { return item.*time > (*first).*time + slice_ms; });
    use(std::span(first, end));
    first = end;
  }
}

void add_intervals(std::vector<TimelinePoint>& points, const char* what, const std::vector<gc::Interval>& intervals,
                   double run_ms, size_t slices) {
  gc::PauseTimeline merged(intervals, run_ms);
  for_each_slice(merged.pauses(), &gc::Interval::start, run_ms / slices, [&](auto slice) {
    double length = 0;
    for (gc::Interval interval : slice) length += interval.end - interval.start;
    points.push_back(
        {what, slice[0].start, slice[0].start + length, kNotMeasured, slice.size() > 1 ? slice.size() : kNotMeasured});
  });
}

}  // namespace

std::vector<TimelinePoint> timeline_points(const Recording& recording, size_t slices) {
  using Occupancy = Recording::Occupancy;
  std::vector<TimelinePoint> points;
  const std::vector<Occupancy> occupancy = recording.occupancy();
  for_each_slice(std::span(occupancy), &Occupancy::time, recording.wall_ms / slices, [&](auto slice) {
    auto [least, greatest] = std::ranges::minmax_element(slice, {}, &Occupancy::used);
    for (auto point : {std::min(least, greatest), std::max(least, greatest)}) {
      points.push_back({.what = "used", .start = point->time, .used = point->used});
      if (least == greatest) break;
    }
  });
  add_intervals(points, "pause", {recording.pauses.begin(), recording.pauses.end()}, recording.wall_ms, slices);
  add_intervals(points, "concurrent", recording.concurrent_phases, recording.wall_ms, slices);
  return points;
}

}  // namespace lab
