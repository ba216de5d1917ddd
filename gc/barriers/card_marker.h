#pragma once

#include "gc/object/ref.h"

namespace gc {

/// The heap is cut into blocks of this size for its side tables. To the write barrier a block is a card.
constexpr size_t kBlockBytes = 512;

inline size_t block_of(const void* address) { return reinterpret_cast<uintptr_t>(address) / kBlockBytes; }
inline size_t block_of(Ref object) { return static_cast<size_t>(object) / (kBlockBytes / kWordBytes); }

/// The write barrier's half of a CardTable.
struct CardMarker {
  static constexpr uint8_t kClean = 0;
  static constexpr uint8_t kDirty = 1;

  uint8_t* cards = nullptr;  ///< By block_of().
  /// Only a reference from here up dirties a card. The young generation is the top of the heap, so one comparison
  /// spares the next pause from scanning cards that got only nulls and old objects.
  Ref watched = Ref::null;

  void record(Ref& slot, Ref value) const {
    if (value >= watched) std::atomic_ref(cards[block_of(&slot)]).store(kDirty, std::memory_order_release);
  }
};

}  // namespace gc
