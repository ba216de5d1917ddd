#pragma once

#include "gc/barriers/card_marker.h"

namespace gc {

/// G1's barrier after a store. It dirties the slot's card if the value is in another region, and one that a pause may
/// evacuate. Which card table that is done in depends on that region: see RememberedSets.
struct RegionMarker {
  uint8_t* const* cards_for = nullptr;  ///< By the value's region. Null if nobody asks what points into it.
  unsigned shift = 0;                   ///< A Ref, shifted right by this, is its region's number.

  void record(Ref& slot, Ref value) const {
    size_t region = static_cast<size_t>(value) >> shift;
    uint8_t* cards = cards_for[region];
    if (cards == nullptr || region == (reinterpret_cast<uintptr_t>(&slot) / kWordBytes) >> shift) return;
    dirty_card(cards, block_of(&slot));
  }
};

}  // namespace gc
