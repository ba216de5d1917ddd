#include "gc/generations/adaptive_sizing.h"

#include <fmt/core.h>

#include <cmath>

#include "gc/generations/options.h"

namespace gc {
namespace {

// HotSpot's figures.
constexpr size_t kWarmUpCollections = 5;
constexpr double kLeastWeight = 0.25;
constexpr double kStep = 0.2;
constexpr double kEarlyExtraStep = 0.8;
constexpr size_t kExtraStepHalfLife = 8;
constexpr double kFootprintStep = 0.05;
constexpr double kCostTolerance = 1.1;

/// Some pauses stay long however small eden is.
constexpr size_t kLeastYoungBytes = 1 << 20;

size_t scale(size_t bytes, double factor) { return static_cast<size_t>(static_cast<double>(bytes) * factor); }

}  // namespace

void PauseCost::sample(double start_ms, double end_ms) {
  double weight = std::max(kLeastWeight, 1.0 / static_cast<double>(++count_));
  pause_ms_ += weight * (end_ms - start_ms - pause_ms_);
  period_ms_ += weight * (end_ms - last_end_ms_ - period_ms_);
  last_end_ms_ = end_ms;
}

double PauseCost::share(double now_ms) const {
  return pause_ms_ == 0 ? 0 : pause_ms_ / std::max(period_ms_, now_ms - last_end_ms_);
}

AdaptiveSizing::AdaptiveSizing(HeapContext& heap, const YoungGeneration& young)
    : journal_(heap.journal),
      young_(young),
      pause_goal_ms_(heap.settings.number(kYoungPauseGoal)),
      share_goal_(1 / (1 + heap.settings.number(kTimeRatio))),
      initial_capacity_(young.capacity()),
      least_capacity_(heap.settings.integer(kNewSize) != 0 ? young.capacity() : kLeastYoungBytes),
      max_threshold_(heap.settings.integer(kMaxTenuringThreshold)),
      threshold_(std::min<unsigned>(heap.settings.integer(kInitialTenuringThreshold), max_threshold_)),
      sizes_(young.sizes()) {}

YoungSizes AdaptiveSizing::after_young(double start_ms, double end_ms, const Survivors& survivors) {
  young_cost_.sample(start_ms, end_ms);
  survived_.sample(survivors.young_bytes + (survivors.overflowed ? survivors.promoted_bytes : 0));
  promoted_.sample(survivors.promoted_bytes);
  if (young_cost_.count() < kWarmUpCollections) return sizes_;

  sizes_.survivor = young_.nearest_to({sizes_.eden, next_survivor(end_ms)}).survivor;
  sizes_ = young_.nearest_to({next_eden(end_ms), sizes_.survivor});
  adjust_threshold(end_ms, survivors.overflowed || sizes_.survivor < survived_.padded());
  journal_.pause().tenuring = {sizes_.survivor, threshold_};
  journal_.note("gc,age", LogLevel::debug,
                fmt::format("Desired survivor size {} bytes, new threshold {} (max threshold {})", sizes_.survivor,
                            threshold_, max_threshold_));
  return sizes_;
}

/// Room that is taken from eden makes young collections more frequent, which pays only if full ones cost more.
size_t AdaptiveSizing::next_survivor(double now_ms) const {
  if (full_cost_.share(now_ms) > young_cost_.share(now_ms) * kCostTolerance) return survived_.padded();
  return std::min(survived_.padded(), young_.usual_max_survivor());
}

/// Promoting sooner makes young collections cheaper and full ones more frequent, so it balances their costs.
void AdaptiveSizing::adjust_threshold(double now_ms, bool survivors_overflow) {
  double young = young_cost_.share(now_ms);
  double full = full_cost_.share(now_ms);
  if (survivors_overflow || young > full * kCostTolerance) {
    if (threshold_ > 1) threshold_--;
  } else if (full > young * kCostTolerance && threshold_ < max_threshold_) {
    threshold_++;
  }
}

size_t AdaptiveSizing::next_eden(double now_ms) const {
  size_t eden = sizes_.eden;
  double pause_ms = young_cost_.mean_ms();
  double young_share = young_cost_.share(now_ms);
  double share = young_share + full_cost_.share(now_ms);
  auto decide = [&](double factor, size_t least_capacity, const std::string& reason) {
    size_t least = least_capacity - std::min(least_capacity, 2 * sizes_.survivor);
    size_t next = young_.nearest_to({std::max(scale(eden, factor), std::min(eden, least)), sizes_.survivor}).eden;
    journal_.explain(
        fmt::format("Eden {}K->{}K, survivor spaces {}K: {}", eden >> 10, next >> 10, sizes_.survivor >> 10, reason));
    return next;
  };

  if (pause_goal_ms_ != 0 && pause_ms > pause_goal_ms_) {
    return decide(1 - kStep, least_capacity_,
                  fmt::format("young pauses take {:.3f}ms, over the goal of {}ms", pause_ms, pause_goal_ms_));
  }
  if (share > share_goal_) {
    double extra = std::ldexp(kEarlyExtraStep, -static_cast<int>(young_cost_.count() / kExtraStepHalfLife));
    double factor = 1 + (kStep + extra) * young_share / share;
    if (pause_goal_ms_ != 0) factor = std::min(factor, pause_goal_ms_ / pause_ms);
    return decide(
        factor, 0,
        fmt::format("pauses take {:.1f}% of the time, over the goal of {:.1f}%", 100 * share, 100 * share_goal_));
  }
  return decide(1 - kFootprintStep, initial_capacity_, "the goals are met, so memory is saved");
}

size_t AdaptiveSizing::after_full(double start_ms, double end_ms, size_t live_bytes) {
  full_cost_.sample(start_ms, end_ms);
  double share = full_cost_.share(end_ms);
  if (share <= share_goal_) return promoted_.padded();
  size_t room = std::max(promoted_.padded(), live_bytes);
  journal_.explain(fmt::format("The old generation wants {}K of room: full pauses take {:.1f}% of the time", room >> 10,
                               100 * share));
  return room;
}

}  // namespace gc
