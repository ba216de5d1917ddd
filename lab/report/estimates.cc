#include "lab/report/estimates.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace lab {
namespace {

double t_quantile(double degrees) { return boost::math::quantile(boost::math::students_t(degrees), 0.975); }

}  // namespace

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

Estimate difference(const Estimate& first, const Estimate& second) {
  double error = std::hypot(first.standard_error, second.standard_error);
  Estimate result{first.mean - second.mean, error, error};
  if (!(error > 0) || std::isinf(error)) return result;
  auto share = [&](const Estimate& each) { return std::pow(each.standard_error / error, 4) / (each.count - 1.0); };
  result.margin *= t_quantile(1 / (share(first) + share(second)));
  return result;
}

double geometric_mean(std::span<const double> values) {
  double sum = 0;
  for (double value : values) sum += std::log(value);
  return std::exp(sum / values.size());
}

Distribution distribution(std::vector<double> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  auto at = [&](double percent) { return gc::percentile(values, percent); };
  return {values.size(), values.front(), at(25), at(50), at(75), at(99), values.back()};
}

}  // namespace lab
