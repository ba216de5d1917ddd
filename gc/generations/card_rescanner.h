#pragma once

#include "gc/generations/free_list_old_generation.h"
#include "gc/generations/young_generation.h"
#include "gc/tracing/concurrent_marker.h"
#include "gc/tracing/edge_stack.h"

namespace gc {

/// Finds what a concurrent marking of the old generation misses: references in the young generation, which it does
/// not enter, and those that were stored into black objects. While marking, each store dirties its card. Young
/// collections clean cards, so those are first copied to a second table, the mod-union table (Printezis and Detlefs,
/// ISMM 2000).
class CardRescanner {
 public:
  CardRescanner(HeapContext& heap, FreeListOldGeneration& old, const YoungGeneration& young, ConcurrentMarker& marker,
                Workers& workers);

  /// Before a young collection.
  void save_dirty_cards();
  /// When marking ends, or is given up.
  void forget_saved_cards() { mod_union_.clean_all(old_.reserved()); }

  void start_preclean();
  /// Rescans modified cards while the mutators run, so that the remark need not. Returns true after the last.
  bool preclean(Budget& budget);
  size_t precleaned_cards() const { return precleaned_cards_; }

  /// In a pause: shows each white object that the roots lead to, directly or by way of young objects.
  void scan_roots(RootVisitor& visitor) { scan({}, visitor); }
  /// The same from the modified cards too. Returns how many there were.
  size_t rescan(RootVisitor& visitor);

 private:
  void scan(std::span<const uint32_t> cards, RootVisitor& visitor);
  void push_unmarked_on(std::span<const uint32_t> cards, EdgeStack<Ref>& stack);
  void preclean_page(Address page, Budget& budget);
  void preclean_card(size_t card);
  bool is_young(Ref object) const { return address_of(object) >= young_.begin(); }

  HeapContext& heap_;
  FreeListOldGeneration& old_;
  const YoungGeneration& young_;
  ConcurrentMarker& marker_;
  Workers& workers_;
  const Cards& cards_;
  Cards mod_union_;
  Range not_precleaned_;
  size_t precleaned_cards_ = 0;
};

}  // namespace gc
