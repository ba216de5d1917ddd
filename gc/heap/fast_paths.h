#pragma once

#include <span>

#include "gc/base/range.h"

// The fast paths of barriers. They are a closed set, which hosts compile into their hot code. A collector picks a
// kind and supplies the data, so one that is loaded at run time is as fast as one that is built in.

namespace gc {

enum class BarrierKind : uint8_t {
  none,
  card,        ///< Dirties the slot's card.
  marking,     ///< Takes the slow path while `is_marking`.
  region,      ///< As `marking`, and dirties the card of a reference from one region to another.
  field_log,   ///< Takes the slow path if the slot's bit is set.
  object_log,  ///< Takes the slow path if the bit of the slot's object is set.
  load,        ///< As `marking`, and checks each reference that is loaded.
  generic,     ///< Takes the slow path at every store. It is the simplest, and the slowest.
  counted,     ///< For hosts alone: the collector's own barrier, and a profile's counters.
  combined,    ///< For hosts alone: the collector's own barrier and an extra one.
};

constexpr uint8_t kCleanCard = 0;
constexpr uint8_t kDirtyCard = 1;
constexpr size_t kCardsPerGroup = 512;
static_assert(kHeapCeiling / kCardsPerGroup <= kHeapFloor);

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
};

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

/// A bit for every four bytes of the heap, which is set while a write to that slot or object has yet to be logged. New
/// objects have clear bits, and so never take the slow path. It is the barrier's half of a LogTable.
struct LogBits {
  uint64_t* words = nullptr;  ///< By address, with no base to subtract.

  static size_t number_of(const void* place) { return reinterpret_cast<uintptr_t>(place) / sizeof(Ref); }
  uint64_t& word_of(const void* place) const { return words[number_of(place) / 64]; }
  static uint64_t bit_of(const void* place) { return uint64_t{1} << (number_of(place) % 64); }

  bool is_unlogged(const void* place) const {
    return (std::atomic_ref(word_of(place)).load(std::memory_order_acquire) & bit_of(place)) != 0;
  }

  /// `slots` must not be empty.
  bool is_any_unlogged(std::span<const Ref> slots) const {
    uint64_t* word = &word_of(&slots.front());
    uint64_t bits = std::atomic_ref(*word).load(std::memory_order_acquire) & -bit_of(&slots.front());
    while (word != &word_of(&slots.back())) {
      if (bits != 0) return true;
      bits = std::atomic_ref(*++word).load(std::memory_order_acquire);
    }
    return (bits & (2 * bit_of(&slots.back()) - 1)) != 0;
  }
};

/// Which loaded references take the slow path: while it is on, those into the regions that have a byte set.
struct LoadCheck {
  bool is_on = false;
  uint8_t shift = 0;                 ///< A Ref, shifted right by this, is its region's number.
  const uint8_t* regions = nullptr;  ///< Null is in region 0, whose byte must be clear.

  bool applies_to(Ref value) const { return is_on && regions[static_cast<size_t>(value) >> shift] != 0; }
};

/// Each kind reads only its own. Every mutator has a copy, which is renewed at the end of each pause.
struct FastPaths {
  bool is_marking = false;
  bool is_clearing = false;  ///< Whether references may still hold referents that have been found dead.
  LoadCheck load_check{};
  CardMarker cards{};
  RegionMarker regions{};
  LogBits log_bits{};

  /// Before a store. With a constant `kind`, only that kind's test is left of this.
  [[gnu::always_inline]] bool needs_slow_path(BarrierKind kind, Ref object, const Ref& slot) const {
    switch (kind) {
      case BarrierKind::marking:
      case BarrierKind::region:
      case BarrierKind::load:
        return is_marking;
      case BarrierKind::field_log:
        return log_bits.is_unlogged(&slot);
      case BarrierKind::object_log:
        return log_bits.is_unlogged(address_of(object));
      default:
        return kind == BarrierKind::generic;
    }
  }

  /// After a store, on the slow path too.
  [[gnu::always_inline]] void record(BarrierKind kind, Ref& slot, Ref value) const {
    if (kind == BarrierKind::card) cards.record(slot, value);
    if (kind == BarrierKind::region) regions.record(slot, value);
  }
};

}  // namespace gc
