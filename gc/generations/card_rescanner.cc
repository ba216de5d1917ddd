#include "gc/generations/card_rescanner.h"

#include <utility>

#include "gc/tracing/edge_stack.h"

namespace gc {
namespace {

constexpr size_t kCardsAtOnce = sizeof(uint64_t);

uint64_t load_cards(uint8_t* first) {
  return std::atomic_ref(*reinterpret_cast<uint64_t*>(first)).load(std::memory_order_relaxed);
}

}  // namespace

CardRescanner::CardRescanner(HeapContext& heap, FreeListOldGeneration& old, const YoungGeneration& young,
                             ConcurrentMarker& marker)
    : heap_(heap),
      old_(old),
      young_(young),
      marker_(marker),
      cards_(old.cards().marker().cards),
      mod_union_(old.reserved(), heap.table_bytes) {}

void CardRescanner::for_each_modified(Range range, auto visit) {
  uint8_t* saved = mod_union_.by_block();
  for (size_t first = block_of(range.begin); block_start(first) < range.end; first += kCardsAtOnce) {
    static_assert(CardMarker::kClean == 0 && CardMarker::kDirty == 1);
    for (uint64_t bits = load_cards(cards_ + first) | load_cards(saved + first); bits != 0; bits &= bits - 1) {
      visit(first + std::countr_zero(bits) / 8);
    }
  }
}

void CardRescanner::save_dirty_cards() {
  for_each_modified(old_.occupied(), [&](size_t card) { mod_union_.by_block()[card] = CardMarker::kDirty; });
}

void CardRescanner::start_preclean() {
  not_precleaned_ = {old_.occupied().begin, align_up(old_.occupied().end, kPageBytes)};
  precleaned_cards_ = 0;
}

bool CardRescanner::preclean(Budget& budget) {
  constexpr size_t kUnitsPerCard = 16;
  Address begin = not_precleaned_.begin;
  for (; !not_precleaned_.empty() && !budget.is_spent(); not_precleaned_.begin += kPageBytes) {
    budget.spend(1);
    for_each_modified({not_precleaned_.begin, not_precleaned_.begin + kPageBytes}, [&](size_t card) {
      preclean_card(card);
      budget.spend(kUnitsPerCard);
    });
  }
  // What mutators have just allocated is not in the index, so it was not scanned.
  old_.for_each_allocated([&](Range run) {
    Address end = std::min(run.end, not_precleaned_.begin);
    for (size_t card = block_of(std::max(run.begin, begin)); block_start(card) < end; card++) {
      std::atomic_ref(cards_[card]).store(CardMarker::kDirty, std::memory_order_relaxed);
    }
  });
  return not_precleaned_.empty();
}

void CardRescanner::preclean_card(size_t card) {
  // Cleaned before it is read, so that a store that this scan misses dirties it again.
  std::atomic_ref state(cards_[card]);
  state.exchange(CardMarker::kClean);
  mod_union_.by_block()[card] = CardMarker::kClean;
  old_.for_each_slot_on(card, [&](Ref holder, Ref& slot) {
    Ref object = load(slot);
    if (is_young(object)) {
      state.store(CardMarker::kDirty, std::memory_order_relaxed);
    } else if (!marker_.is_white(holder)) {
      marker_.shade(object);
    }
  });
  precleaned_cards_++;
}

size_t CardRescanner::rescan(RootVisitor& visitor) {
  std::vector<uint32_t> cards;
  for_each_modified(old_.occupied(), [&](size_t card) { cards.push_back(card); });
  scan(cards, visitor);
  return cards.size();
}

/// Any young object that the next young collection would keep counts as alive, whatever refers to it.
void CardRescanner::scan(std::span<const uint32_t> cards, RootVisitor& visitor) {
  MarkBits seen(old_.marks());
  EdgeStack<Ref> young(heap_.stack_memory.as<Ref>());
  std::vector<Ref> old;
  auto follow_if_young = [&](Ref object) { young.push_if(is_young(object), object); };
  auto follow = [&](Ref object) {
    follow_if_young(object);
    if (marker_.is_white(object)) old.push_back(object);
  };
  auto follow_children = [&](Ref object) {
    Type& type = heap_.types.of(object);
    for_each_slot(object, type, follow);
    if (type.owner != Ref::null && (!is_young(type.owner) || !seen.is_marked(type.owner))) follow(type.owner);
  };

  EachSlot strong(follow);
  EachSlot weak(follow_if_young);
  heap_.host.visit_roots(strong);
  heap_.host.visit_weak_roots(weak);
  heap_.types.visit_owners(weak);
  old_.for_each_unindexed([&](Ref object) {
    follow(object);
    follow_children(object);
  });
  old_.for_each_slot_on(cards, [&](Ref holder, Ref& slot) {
    follow_if_young(slot);
    if (marker_.is_white(slot) && !marker_.is_white(holder)) old.push_back(slot);
  });
  young.drain(
      SIZE_MAX, [](Ref object) { __builtin_prefetch(address_of(object)); },
      [&](Ref object) {
        if (seen.is_marked(object)) return;
        seen.mark(object);
        follow_children(object);
      });
  for (Range used : young_.used_ranges()) old_.marks().clear(used);
  visitor.visit(old);
}

}  // namespace gc
