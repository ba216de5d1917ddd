#pragma once

#include <span>

#include "gc/object/ref.h"

namespace gc {

/// The heap is cut into blocks of this size for its side tables. To the write barrier a block is a card.
constexpr size_t kBlockBytes = 512;

inline size_t block_of(const void* address) { return reinterpret_cast<uintptr_t>(address) / kBlockBytes; }
inline size_t block_of(Ref object) { return static_cast<size_t>(object) / (kBlockBytes / kWordBytes); }

constexpr uint8_t kCleanCard = 0;
constexpr uint8_t kDirtyCard = 1;
constexpr size_t kCardsPerGroup = 512;

/// Dirties a card, and its group's byte of the summary. The summary takes the place of the cards of the first 64 MB,
/// where no heap lies, so that a barrier needs only one pointer.
inline void dirty_card(uint8_t* cards, size_t card) {
  // Released, so that a concurrent scan, which cleans a card before it reads the slots, misses no store.
  std::atomic_ref(cards[card]).store(kDirtyCard, std::memory_order_release);
  // All threads share a few cache lines of it, which had better be only read. Only pauses clean it.
  std::atomic_ref summary(cards[card / kCardsPerGroup]);
  if (summary.load(std::memory_order_relaxed) == kCleanCard) [[unlikely]]
    summary.store(kDirtyCard, std::memory_order_relaxed);
}

/// The write barrier's half of a CardTable.
struct CardMarker {
  uint8_t* cards = nullptr;  ///< By block_of().
  /// Only a reference from here up dirties a card. The young generation is the top of the heap, so one comparison
  /// spares the next pause from scanning cards that got only nulls and old objects.
  Ref watched = Ref::null;

  void record(Ref& slot, Ref value) const {
    if (value >= watched) dirty_card(cards, block_of(&slot));
  }

  void record_all(std::span<Ref> slots) const {
    for (size_t i = 0; i < slots.size(); i++) {
      if (load(slots[i]) < watched) continue;
      dirty_card(cards, block_of(&slots[i]));
      // The rest of the card needs no look.
      i += (~reinterpret_cast<uintptr_t>(&slots[i]) % kBlockBytes) / sizeof(Ref);
    }
  }
};

}  // namespace gc
