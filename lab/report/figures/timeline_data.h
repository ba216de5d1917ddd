#pragma once

#include "lab/recordings/recording.h"

namespace lab {

struct TimelinePoint {
  const char* what = "";  ///< "used", "pause" or "concurrent".
  double start = kNotMeasured;
  double end = kNotMeasured;     ///< Of a pause or a concurrent phase.
  double used = kNotMeasured;    ///< Bytes.
  double joined = kNotMeasured;  ///< How many intervals it stands for, if several.
};

/// A run's occupancy, pauses and concurrent phases, thinned to what a figure can show: of each slice of the run only
/// the least and the greatest occupancy are kept, and the intervals that start in it become one of their total length.
std::vector<TimelinePoint> timeline_points(const Recording& recording, size_t slices);

}  // namespace lab
