#pragma once

#include <span>

#include "lab/recordings/recording.h"

namespace lab {

/// A mean, and half the width of its 95% interval. One value gives no interval, and none no mean.
struct Estimate {
  double mean = kNotMeasured;
  double margin = kNotMeasured;
  double standard_error = kNotMeasured;
  size_t count = 0;

  Estimate operator*(double factor) const { return {mean * factor, margin * factor, standard_error * factor, count}; }
  /// Whether its interval leaves out zero.
  bool is_shown() const { return mean > margin || mean < -margin; }
};

/// With a Student-t interval.
Estimate estimate(std::span<const double> values);

/// The first mean less the second, with Welch's interval.
Estimate difference(const Estimate& first, const Estimate& second);

double geometric_mean(std::span<const double> values);

/// Nearest-rank percentiles of a set of times.
struct Distribution {
  size_t count = 0;
  double min = kNotMeasured;
  double p25 = kNotMeasured;
  double p50 = kNotMeasured;
  double p75 = kNotMeasured;
  double p99 = kNotMeasured;
  double max = kNotMeasured;
};

Distribution distribution(std::vector<double> values);

}  // namespace lab
