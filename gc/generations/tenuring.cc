#include "gc/generations/tenuring.h"

#include <fmt/core.h>

#include <cmath>

#include "gc/generations/options.h"

namespace gc {

TenuringThreshold::TenuringThreshold(HeapContext& heap)
    : journal_(heap.journal),
      target_percent_(heap.settings.integer(kTargetSurvivorPercent)),
      max_age_(heap.settings.integer(kMaxTenuringThreshold)),
      age_(max_age_) {}

void TenuringThreshold::update(const AgeTable& ages, size_t survivor_capacity) {
  size_t desired = survivor_capacity * target_percent_ / 100;
  size_t total = 0;
  for (age_ = 0; age_ < max_age_ && total <= desired;) total += ages[++age_];
  journal_.pause().tenuring = {desired, age_};

  auto note = [&](LogLevel level, std::string text) { journal_.note("gc,age", level, std::move(text)); };
  note(LogLevel::debug,
       fmt::format("Desired survivor size {} bytes, new threshold {} (max threshold {})", desired, age_, max_age_));
  note(LogLevel::trace, fmt::format("Age table with threshold {} (max threshold {})", age_, max_age_));
  total = 0;
  for (size_t age = 1; age < ages.size(); age++) {
    total += ages[age];
    if (ages[age] != 0)
      note(LogLevel::trace, fmt::format("- age {:3}: {:10} bytes, {:10} total", age, ages[age], total));
  }
}

void PaddedAverage::sample(size_t bytes) {
  constexpr double kLeastWeight = 0.1;
  double weight = std::max(kLeastWeight, 1.0 / static_cast<double>(++count_));
  last_ = bytes;
  mean_ += weight * (static_cast<double>(bytes) - mean_);
  deviation_ += weight * (std::abs(static_cast<double>(bytes) - mean_) - deviation_);
}

}  // namespace gc
