#include "lab/report/estimates.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <utility>

namespace lab {
namespace {

/// Counts from 1.
size_t nearest_rank(double percent, size_t count) {
  constexpr double kRoundingError = 1e-6;
  return static_cast<size_t>(std::fmax(1, std::ceil(percent * count / 100 - kRoundingError)));
}

}  // namespace

double t_quantile(double degrees) {
  auto compute = [&] { return boost::math::quantile(boost::math::students_t(degrees), 0.975); };
  if (degrees != std::floor(degrees)) return compute();
  // It is slow, and a report asks for the same few over and over.
  thread_local std::map<double, double> known;
  auto [place, is_new] = known.try_emplace(degrees);
  return is_new ? place->second = compute() : place->second;
}

Estimate estimate(std::span<const double> values) {
  if (values.empty()) return {};
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  if (values.size() == 1) return {.mean = mean, .count = 1};
  double squares = 0;
  for (double value : values) squares += (value - mean) * (value - mean);
  double error = std::sqrt(squares / (count - 1) / count);
  return {mean, t_quantile(count - 1) * error, error, values.size()};
}

double geometric_mean(std::span<const double> values) {
  double sum = 0;
  for (double value : values) sum += std::log(value);
  return std::exp(sum / values.size());
}

void Pool::add(std::span<const double> one_run) {
  std::ranges::sort(runs_.emplace_back(one_run.begin(), one_run.end()));
  all_.insert(all_.end(), runs_.back().begin(), runs_.back().end());
  is_sorted_ = runs_.size() == 1;
}

size_t Pool::samples_beyond(double percent) const { return all_.empty() ? 0 : size() - nearest_rank(percent, size()); }

double Pool::value_at(double percent) {
  if (!std::exchange(is_sorted_, true)) std::ranges::sort(all_);
  return all_.empty() ? kNotMeasured : gc::percentile(all_, percent);
}

/// The percentile of a pool with so many copies of each run.
double Pool::resampled(double percent, std::span<const size_t> copies) const {
  auto count_up_to = [&](double value) {
    size_t count = 0;
    for (size_t i = 0; i < runs_.size(); i++) {
      if (copies[i] > 0) count += copies[i] * (std::ranges::upper_bound(runs_[i], value) - runs_[i].begin());
    }
    return count;
  };
  size_t total = count_up_to(all_.back());
  if (total == 0) return kNotMeasured;
  size_t rank = nearest_rank(percent, total);
  return *std::ranges::partition_point(all_, [&](double value) { return count_up_to(value) < rank; });
}

Percentile Pool::at(double percent) {
  constexpr size_t kResamples = 200;
  constexpr size_t kLeastBeyond = 5;
  const double value = value_at(percent);
  const size_t runs = runs_.size();
  if (runs < 2 || samples_beyond(percent) < kLeastBeyond) return {.value = value};

  std::mt19937 random(1);
  std::vector<size_t> copies;
  std::vector<double> logs;
  for (size_t i = 0; i < kResamples; i++) {
    copies.assign(runs, 0);
    for (size_t draw = 0; draw < runs; draw++) copies[random() % runs]++;
    if (double again = resampled(percent, copies); again > 0) logs.push_back(std::log(again));
  }
  // The resamples' own percentiles would be too narrow for a few runs. Their spread, unbiased and with Student's t, is
  // not.
  const Estimate again = estimate(logs);
  double margin = t_quantile(runs - 1) * again.standard_error * std::sqrt(logs.size() * runs / (runs - 1.0));
  // A few runs tend to lack the worst ones, and so to understate a tail. The resamples tell by how much.
  double bias = again.mean - std::log(value);
  return {value, value * std::exp(-margin - std::max(bias, 0.0)), value * std::exp(margin - std::min(bias, 0.0))};
}

Distribution distribution(Pool pool) {
  auto at = [&](double percent) { return pool.value_at(percent); };
  Distribution result{pool.size(), at(0), at(25), at(50), at(75), at(99), at(100)};
  for (size_t i = 0; i < kTailPercents.size(); i++) {
    if (pool.allows(kTailPercents[i])) result.tail[i] = pool.at(kTailPercents[i]);
  }
  return result;
}

}  // namespace lab
