#pragma once

#include "lab/report/estimates.h"

namespace lab {

/// The values of one metric for one config, by round.
class Series {
 public:
  struct Point {
    int round;
    double log;
  };

  /// Rounds come in order. A value that was not measured is passed over.
  void add(int round, double value);
  /// For each round that all of the parts have, their geometric mean.
  static Series across(std::span<const Series* const> parts);

  /// The geometric mean. It is 0 if every value is, and not measured if only some are.
  double mean() const;
  /// The top of its 95% interval is this many times the mean.
  double margin_factor() const;
  /// A zero has no logarithm, and to leave it out would bias the rest.
  bool has_ratios() const { return !points_.empty() && !has_zero_; }
  bool has_zero() const { return has_zero_; }
  std::span<const Point> points() const { return points_; }
  Estimate of_logs() const;

 private:
  std::vector<Point> points_;
  double log_sum_ = 0;
  bool has_zero_ = false;
};

/// One config over another, with a 95% interval. Single runs give no interval, and zeros no ratio.
struct Difference {
  double ratio = kNotMeasured;
  double low = kNotMeasured;
  double high = kNotMeasured;
  double p = kNotMeasured;  ///< Two-sided, and not corrected.
  size_t runs = 0;          ///< Of the side that has fewer.
  bool is_paired = false;
  bool is_shown = false;  ///< Whether it survives Holm's correction. Only Analysis sets it.
};

/// Student's t on the logarithms: paired if the two were run in the same rounds, and else Welch's.
class RatioTest {
 public:
  /// `resolution` is the step that the values were measured in.
  RatioTest(const Series& config, const Series& baseline, bool share_rounds, double resolution);

  double p() const;
  Difference difference() const;

 private:
  void pair(const Series& config, const Series& baseline);
  void leave_unpaired(const Series& config, const Series& baseline);

  double log_ratio_ = kNotMeasured;
  double error_ = kNotMeasured;
  double degrees_ = 0;
  size_t runs_ = 0;
  bool is_paired_ = false;
};

/// Holm's correction: the chance that any true null hypothesis of the family is rejected is at most 5%.
class Holm {
 public:
  /// A p-value that was not measured is no test, and does not count.
  void add(double p);
  size_t tests() const { return tests_; }
  /// The greatest p-value that is rejected, or a negative number.
  double cutoff();

 private:
  std::vector<double> candidates_;
  size_t tests_ = 0;
};

/// The difference that paired runs show about half of the time, in standard deviations of one run.
double detectable_effect(size_t runs, size_t comparisons);

}  // namespace lab
