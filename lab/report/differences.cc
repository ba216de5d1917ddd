#include "lab/report/differences.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>

namespace lab {
namespace {

constexpr double kLevel = 0.05;

/// A report may make millions of tests, and Boost's default of long double takes several times as long.
using StudentsT =
    boost::math::students_t_distribution<double,
                                         boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

}  // namespace

void Series::add(int round, double value) {
  if (value == 0) has_zero_ = true;
  if (!(value > 0)) return;
  points_.push_back({round, std::log(value)});
  log_sum_ += points_.back().log;
}

Series Series::across(std::span<const Series* const> parts) {
  Series result;
  std::map<int, std::vector<double>> rounds;
  for (const Series* part : parts) {
    result.has_zero_ |= part->has_zero_;
    for (auto [round, log] : part->points_) rounds[round].push_back(std::exp(log));
  }
  for (const auto& [round, values] : rounds) {
    // With a zero there is no mean, and the points only tell that not all were zero.
    if (values.size() == parts.size() || result.has_zero_) result.add(round, geometric_mean(values));
  }
  return result;
}

double Series::mean() const {
  if (has_ratios()) return std::exp(log_sum_ / points_.size());
  return has_zero_ && points_.empty() ? 0 : kNotMeasured;
}

double Series::margin_factor() const { return has_ratios() ? std::exp(of_logs().margin) : kNotMeasured; }

Estimate Series::of_logs() const {
  std::vector<double> logs(points_.size());
  std::ranges::transform(points_, logs.begin(), &Point::log);
  return estimate(logs);
}

RatioTest::RatioTest(const Series& config, const Series& baseline, bool share_rounds, double resolution) {
  if (!config.has_ratios() || !baseline.has_ratios()) return;
  if (share_rounds) pair(config, baseline);
  if (!is_paired_) leave_unpaired(config, baseline);
  // Values that were rounded to the same step seem not to vary at all, which would make any difference certain.
  if (runs_ > 1) error_ = std::max(error_, resolution / std::min(config.mean(), baseline.mean()) / std::sqrt(runs_));
}

/// A round that either lacks is left out. It takes two to pair.
void RatioTest::pair(const Series& config, const Series& baseline) {
  std::vector<double> logs;
  logs.reserve(config.points().size());
  auto other = baseline.points().begin();
  for (auto [round, log] : config.points()) {
    while (other != baseline.points().end() && other->round < round) ++other;
    if (other != baseline.points().end() && other->round == round) logs.push_back(log - (other++)->log);
  }
  if (logs.size() < 2) return;
  Estimate gap = estimate(logs);
  log_ratio_ = gap.mean;
  error_ = gap.standard_error;
  runs_ = logs.size();
  degrees_ = runs_ - 1.0;
  is_paired_ = true;
}

void RatioTest::leave_unpaired(const Series& config, const Series& baseline) {
  const Estimate first = config.of_logs();
  const Estimate second = baseline.of_logs();
  log_ratio_ = first.mean - second.mean;
  error_ = std::hypot(first.standard_error, second.standard_error);
  runs_ = std::min(first.count, second.count);
  degrees_ = runs_ - 1.0;
  // With unequal counts, Welch's degrees of freedom give too small p-values far out, where Holm's correction looks.
  if (first.count == second.count && error_ > 0) {
    degrees_ /= std::pow(first.standard_error / error_, 4) + std::pow(second.standard_error / error_, 4);
  }
}

double RatioTest::p() const {
  if (runs_ < 2) return kNotMeasured;
  return 2 * boost::math::cdf(StudentsT(degrees_), -std::abs(log_ratio_) / error_);
}

Difference RatioTest::difference() const {
  double margin = runs_ < 2 ? kNotMeasured : t_quantile(degrees_) * error_;
  return {std::exp(log_ratio_), std::exp(log_ratio_ - margin), std::exp(log_ratio_ + margin), p(), runs_, is_paired_};
}

void Holm::add(double p) {
  if (std::isnan(p)) return;
  tests_++;
  if (p <= kLevel) candidates_.push_back(p);
}

double Holm::cutoff() {
  std::ranges::sort(candidates_);
  size_t rejected = 0;
  while (rejected < candidates_.size() && candidates_[rejected] <= kLevel / (tests_ - rejected)) rejected++;
  return rejected == 0 ? -1 : candidates_[rejected - 1];
}

double detectable_effect(size_t runs, size_t comparisons) {
  return -boost::math::quantile(StudentsT(runs - 1.0), kLevel / 2 / comparisons) * std::sqrt(2.0 / runs);
}

}  // namespace lab
