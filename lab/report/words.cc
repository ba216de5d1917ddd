#include "lab/report/words.h"

#include <fmt/format.h>

#include <cmath>

namespace lab {

std::string listed(const Words& items, size_t most) {
  Words distinct;
  std::set<std::string_view> seen;
  for (const std::string& item : items) {
    if (seen.insert(item).second && distinct.size() < most) distinct.push_back(item);
  }
  if (seen.size() > most) distinct.back() = fmt::format("{} more", seen.size() - most + 1);
  if (distinct.size() < 2) return sentences(distinct);
  return fmt::format("{} and {}", fmt::join(distinct.begin(), distinct.end() - 1, ", "), distinct.back());
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string sentences(Words parts) {
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, " "));
}

std::string interval_text(const Estimate& estimate) {
  std::string mean = short_number(estimate.mean);
  if (std::isnan(estimate.margin) || estimate.mean == 0) return mean;
  size_t point = mean.find('.');
  return fmt::format("{} ± {:.{}f}", mean, estimate.margin, point == std::string::npos ? 0 : mean.size() - point - 1);
}

std::string range_text(double low, double high) {
  return fmt::format("[{}, {}]", short_number(low), short_number(high));
}

std::string times_text(double ratio) {
  if (std::isnan(ratio)) return "";
  if (ratio < 0.1 || ratio >= 10) return short_number(ratio) + "x";
  return fmt::format("{:.{}f}x", ratio, ratio != 1 && std::abs(ratio - 1) < 0.005 ? 3 : 2);
}

std::string ratio_text(const Difference& difference) {
  std::string text = times_text(difference.ratio);
  return difference.is_shown || text.empty() ? text : "(" + text + ")";
}

std::string ratio_clause(const Metric& metric, std::string_view config, std::string_view baseline, double ratio) {
  std::string times = times_text(ratio);
  if (metric == kWallTime) return fmt::format("{} took {} as long as {}", config, times, baseline);
  if (metric == kCpuTime || metric == kMemory) {
    return fmt::format("{} used {} as much {} as {}", config, times, metric.name, baseline);
  }
  return fmt::format("{} had {} the {} of {}", config, times, metric.name, baseline);
}

}  // namespace lab
