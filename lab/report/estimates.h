#pragma once

#include <array>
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
};

/// With a Student-t interval.
Estimate estimate(std::span<const double> values);

double geometric_mean(std::span<const double> values);

/// What a standard error is multiplied by to give the margin of a 95% interval.
double t_quantile(double degrees);

/// With a 95% interval, if there are several runs and enough samples beyond it.
struct Percentile {
  double value = kNotMeasured;
  double low = kNotMeasured;
  double high = kNotMeasured;
};

/// The times, of pauses or of requests, of several runs together.
class Pool {
 public:
  void add(std::span<const double> one_run);
  size_t size() const { return all_.size(); }

  /// Whether any sample lies beyond the percentile. If none does, it is only the maximum.
  bool allows(double percent) const { return samples_beyond(percent) >= 1; }
  /// By nearest rank.
  double value_at(double percent);
  /// The interval is by a bootstrap over whole runs, since the samples of one run are not independent.
  Percentile at(double percent);

 private:
  size_t samples_beyond(double percent) const;
  double resampled(double percent, std::span<const size_t> copies) const;

  std::vector<std::vector<double>> runs_;  ///< Each is sorted.
  std::vector<double> all_;
  bool is_sorted_ = true;
};

constexpr std::array kTailPercents = {50.0, 99.0, 99.9, 99.99};

/// Nearest-rank percentiles of a set of times.
struct Distribution {
  size_t count = 0;
  double min = kNotMeasured;
  double p25 = kNotMeasured;
  double p50 = kNotMeasured;
  double p75 = kNotMeasured;
  double p99 = kNotMeasured;
  double max = kNotMeasured;
  std::array<Percentile, kTailPercents.size()> tail{};  ///< Those that the samples allow.
};

Distribution distribution(Pool pool);

}  // namespace lab
