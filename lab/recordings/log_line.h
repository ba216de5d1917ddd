#pragma once

#include <string_view>

#include "lab/recordings/recording.h"

namespace lab {

/// A line of a unified log, taken apart. What it lacks is empty, or NaN.
struct LogLine {
  explicit LogLine(std::string_view line);

  double uptime_ms = kNotMeasured;
  double clock_ms = kNotMeasured;      ///< The time of day, or else `monotonic_ms`.
  double monotonic_ms = kNotMeasured;  ///< Known only beside the uptime in nanoseconds.
  double resolution_ms = 1;
  std::string_view level;
  std::string_view tags;     ///< If they are a collector's.
  double id = kNotMeasured;  ///< From "GC(7)".
  std::string_view text;     ///< What follows that.

 private:
  LogLine() = default;
  /// Returns what follows them.
  std::string_view take_decorations(std::string_view line);
  void take_decoration(std::string_view decoration);
};

}  // namespace lab
