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
  bool is_detail = false;  ///< Of level debug or trace.
  std::string_view tags;
  double id = kNotMeasured;  ///< From "GC(7)".
  std::string_view text;     ///< What follows that.

  /// From the "2.474ms" that ends the text.
  double duration_ms() const;
  /// The number that follows `label` in the text, and likewise the size, as "64M".
  double number_after(std::string_view label) const;
  double size_after(std::string_view label) const;

  struct Sizes {
    double before = kNotMeasured;
    double after = kNotMeasured;
    double capacity = kNotMeasured;
  };
  /// From "6M->2M(23M)", or ZGC's "6M(9%)->2M(3%)".
  Sizes sizes() const;

 private:
  void take_decoration(std::string_view decoration);
};

}  // namespace lab
