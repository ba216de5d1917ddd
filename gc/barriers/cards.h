#pragma once

#include <vector>

#include "gc/heap/fast_paths.h"
#include "gc/memory/side_table.h"

namespace gc {

/// A byte for each card of the heap, and a summary byte for each group of cards: see dirty_card(). With the summary, a
/// pause finds the dirty cards in a time that follows their number, and not the size of the heap.
class Cards {
 public:
  Cards(Range heap, SideTables& tables, std::string_view name);

  /// For dirty_card().
  uint8_t* by_block() const { return table_.by_block(); }
  std::span<uint8_t> entries(Range range) const { return table_.entries(range); }
  Range memory_of(Range range) const { return table_.memory_of(range); }

  /// Whether any card in the group of this one may be dirty. Mutators may be running.
  bool group_is_dirty(size_t card) const {
    return std::atomic_ref(by_block()[card / kCardsPerGroup]).load(std::memory_order_relaxed) != kCleanCard;
  }

  // The rest is for pauses.

  bool is_dirty(size_t card) const { return by_block()[card] != kCleanCard && group_is_dirty(card); }
  void dirty(Range range);
  /// Leaves the summary as it is.
  void clean(Range range) { table_.clear(range); }

  /// The parts of `range` that the summary shows as dirty, one for each group.
  std::vector<Range> dirty_groups(Range range) const;
  /// For one of those, whose cards the caller cleans.
  void clean_summary(Range group) { by_block()[block_of(group.begin) / kCardsPerGroup] = kCleanCard; }

  /// Appends the dirty cards of `range`, by block_of().
  void list_dirty(Range range, std::vector<uint32_t>& cards) const;
  /// Cleans the cards of `range` and their summary.
  void clean_all(Range range);

 private:
  BlockTable<uint8_t> table_;
};

}  // namespace gc
