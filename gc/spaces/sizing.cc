#include "gc/spaces/sizing.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace gc {

Sizing::Sizing(HeapContext& heap, size_t initial, size_t max)
    : journal_(heap.journal),
      settings_(heap.settings),
      initial_(align_down(initial, kPageBytes)),
      max_(align_down(max, kPageBytes)) {
  size_t min_free = settings_.integer(kMinFreePercent);
  size_t max_free = settings_.integer(kMaxFreePercent);
  if (min_free > max_free) {
    throw InputError(fmt::format(R"("{}" (-XX:{}) is {}, but must be at most "{}" (-XX:{}), which is {})",
                                 kMinFreePercent.name, kMinFreePercent.alias, min_free, kMaxFreePercent.name,
                                 kMaxFreePercent.alias, max_free));
  }
}

size_t Sizing::capacity_for(size_t used, size_t free_percent) const {
  if (free_percent == 100) return max_;
  return std::clamp(align_up(used * 100 / (100 - free_percent), kPageBytes), initial_, max_);
}

size_t Sizing::next_capacity(size_t capacity, size_t used, size_t wanted) {
  constexpr std::array<size_t, 4> kShrinkPercent = {0, 10, 40, 100};
  if (used + wanted <= max_) used += wanted;
  size_t min_free = settings_.integer(kMinFreePercent);
  size_t max_free = settings_.integer(kMaxFreePercent);
  size_t least = capacity_for(used, min_free);
  size_t most = capacity_for(used, max_free);
  size_t next = std::max(capacity, least);
  if (capacity > most) {
    size_t percent = kShrinkPercent[std::min(times_too_free_++, kShrinkPercent.size() - 1)];
    next = capacity - align_down((capacity - most) * percent / 100, kPageBytes);
  } else {
    times_too_free_ = 0;
  }
  if (next != capacity) {
    journal_.explain(fmt::format("Capacity {}K->{}K, to keep {}% to {}% free with {}K in use", capacity >> 10,
                                 next >> 10, min_free, max_free, used >> 10));
  }
  return next;
}

}  // namespace gc
