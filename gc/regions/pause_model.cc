#include "gc/regions/pause_model.h"

#include <algorithm>
#include <cmath>

namespace gc {

void Forecast::sample(double value) {
  constexpr double kWeight = 0.3;
  if (samples_++ == 0) mean_ = value;
  deviation_ += kWeight * (std::abs(value - mean_) - deviation_);
  mean_ += kWeight * (value - mean_);
  last_ = value;
}

double Forecast::high() const { return std::max(last_, mean_ + deviation_); }

PauseWork& PauseWork::operator+=(const PauseWork& other) {
  return *this = {objects + other.objects, bytes + other.bytes, cards + other.cards, slots + other.slots};
}

double PauseWork::cost() const {
  constexpr double kObjectNs = 8;
  constexpr double kByteNs = 0.12;
  constexpr double kCardNs = 70;
  constexpr double kSlotNs = 6;
  return (kObjectNs * objects + kByteNs * bytes + kCardNs * cards + kSlotNs * slots) / 1e6;
}

bool PauseWork::is_mostly_cards() const {
  constexpr double kLeastTellingCost = 0.5;
  return PauseWork{.cards = cards}.cost() > std::max(cost() / 2, kLeastTellingCost);
}

double PauseModel::pace(bool is_mixed) const {
  // Old objects are out of the cache, and what points at them is scattered.
  constexpr double kFirstMixedPenalty = 1.5;
  if (!is_mixed) return young_pace_.high();
  return mixed_pace_.samples() != 0 ? mixed_pace_.high() : young_pace_.high() * kFirstMixedPenalty;
}

double PauseModel::predict_ms(double cost, bool is_mixed) const { return fixed_ms_.high() + pace(is_mixed) * cost; }

double PauseModel::affordable_cost(double ms, bool is_mixed) const { return (ms - fixed_ms_.high()) / pace(is_mixed); }

double PauseModel::survival() const { return std::min(survival_.high(), 1.0); }

void PauseModel::learn_time(double ms, double cost, bool is_mixed) {
  // A pause with little to do tells the fixed time, and any other the pace.
  constexpr double kLeastTellingCost = 0.25;
  constexpr double kLeastPace = 0.01;
  if (cost < kLeastTellingCost) {
    fixed_ms_.sample(std::max(ms - cost, 0.0));
  } else {
    (is_mixed ? mixed_pace_ : young_pace_).sample(std::max((ms - fixed_ms_.mean()) / cost, kLeastPace));
  }
}

void PauseModel::learn_eden(size_t eden_bytes, size_t surviving_bytes, double cost) {
  cost_per_eden_byte_.sample(cost / eden_bytes);
  survival_.sample(static_cast<double>(surviving_bytes) / eden_bytes);
}

}  // namespace gc
