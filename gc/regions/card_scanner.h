#pragma once

#include <utility>

#include "gc/object/slots.h"
#include "gc/regions/regions.h"
#include "gc/spaces/mark_bits.h"

namespace gc {

/// Finds the slots on the cards of one old or humongous region, which must be asked for in address order.
///
/// Old regions are not parsed from object to object. A bitmap says where each object starts that was alive when last
/// seen, so gaps need no fillers, and nothing ever reads a dead object whose class may be gone.
class CardScanner {
 public:
  CardScanner(const Region& region, const MarkTable& starts, const TypeTable& types)
      : starts_(starts.by_block()),
        types_(types.entries()),
        latest_(region.humongous),
        searched_(block_of(region.kind == RegionKind::humongous ? region.space.range().end : region.begin())) {}

  void prefetch(size_t card) {
    // The inside of a long array may have no slots, and otherwise is read in a way that the processor foresees.
    if (std::exchange(prefetched_, card) == card - 1 && starts_[card] == 0) return;
    for (size_t offset = 0; offset < kBlockBytes; offset += kCacheLineBytes) {
      __builtin_prefetch(block_start(card) + offset);
    }
  }

  [[gnu::always_inline]] void scan(size_t card, auto&& visit) {
    Address begin = block_start(card);
    uint64_t starts = starts_[card];
    if ((starts & 1) == 0 && find_latest_before(card)) {
      size_t offset = begin - address_of(latest_);
      for_each_slot_between(latest_, type(latest_), offset, offset + kBlockBytes, visit);
    }
    searched_ = std::max(searched_, card + 1);
    if (starts == 0) return;
    auto lowest = [&] { return ref_at(begin + std::countr_zero(starts) * kWordBytes); };
    for (; (starts & (starts - 1)) != 0; starts &= starts - 1) for_each_slot(lowest(), type(lowest()), visit);
    // Only the last object can reach past the card.
    latest_ = lowest();
    for_each_slot_between(latest_, type(latest_), 0, begin + kBlockBytes - address_of(latest_), visit);
  }

 private:
  const Type& type(Ref object) const { return types_[type_of(object)]; }

  bool find_latest_before(size_t card) {
    while (card-- > searched_) {
      if (starts_[card] == 0) continue;
      latest_ = ref_at(block_start(card) + (std::bit_width(starts_[card]) - 1) * kWordBytes);
      break;
    }
    return latest_ != Ref::null;
  }

  const uint64_t* starts_;
  const Type* types_;
  Ref latest_;       ///< The last object that starts before `searched_`.
  size_t searched_;  ///< A card.
  size_t prefetched_ = 0;
};

}  // namespace gc
