#pragma once

#include <mutex>

#include "gc/generations/old_generation.h"
#include "gc/heap/budget.h"
#include "gc/object/slots.h"
#include "gc/spaces/bump_space.h"
#include "gc/spaces/chunk_lists.h"
#include "gc/spaces/mark_bits.h"
#include "gc/spaces/sizing.h"

namespace gc {

/// CMS's old generation. Objects lie among free chunks, and above the last of them is untouched room.
///
/// A bitmap, the index, has a bit for the start of each object. The marks of each marking become the new index, so
/// dead objects are never read again. Promoted objects enter it later, which keeps that work out of the pause.
class FreeListOldGeneration final : public OldGeneration {
 public:
  FreeListOldGeneration(HeapContext& heap, Address young, size_t initial_bytes);

  Address allocate(size_t bytes) override;
  Range claim(size_t least, size_t most) override;
  bool take_back(Range unused) override;

  Usage usage() const override;
  Range occupied() const override { return {reserved_.begin, space_.top()}; }
  std::optional<size_t> hole_bytes() const override { return occupied().size() - used_bytes_; }
  Range allocation_around(Ref object) const override;
  void survey(Survey& survey) const override;

  void scan_cards(std::span<const uint32_t> cards, YoungEvacuator& evacuator) const override;
  bool finish_promotion() override;

  void refill_to(Address top) override;
  void resize(size_t wanted_bytes) override;

  /// Whether it had to grow since the last resize().
  bool has_grown() const { return has_grown_; }
  /// The most that one object is sure to find room for, once it is swept.
  size_t largest_free_bytes();

  /// Whether index() has anything to do. Any thread may ask.
  bool has_unindexed() const { return has_unindexed_; }
  /// Enters new objects in the index, and calls `visit` with each. Returns true when it is done.
  bool index(Budget& budget, auto visit);
  /// In a pause, when they are whole: has index() take in the objects that mutators allocated here, too.
  void admit_allocated();
  /// Calls `visit` with each Range of objects that mutators allocated since then. They may be half made.
  void for_each_allocated(auto visit) {
    std::scoped_lock lock(mutex_);
    std::ranges::for_each(allocated_, visit);
  }
  /// For the verifier.
  void for_each_unindexed(auto visit) const;

  /// For each object of the index that has a part on a card, shows that part's slots to `visitor_for(object)`.
  void for_each_slot_on(size_t card, auto visitor_for) const;
  void for_each_slot_on(std::span<const uint32_t> cards, auto visitor_for) const {
    constexpr size_t kPrefetchDistance = 4;
    for (size_t i = 0; i < cards.size(); i++) {
      if (i + kPrefetchDistance < cards.size()) CardTable::prefetch(cards[i + kPrefetchDistance], starts());
      for_each_slot_on(cards[i], visitor_for);
    }
  }

  /// Clear, unless marking or reset is under way. They cover the young generation too.
  MarkTable& marks() { return *marks_; }
  /// In a pause, with all objects indexed: frees the unmarked ones. They become chunks as sweep() gets to them.
  void start_sweep(size_t marked_bytes);
  /// These two return true when they are done.
  bool sweep(Budget& budget);
  bool clear_marks(Budget& budget);
  /// All three, in one pause.
  void sweep_at_once();
  /// Clears all marks at once.
  void drop_marks() { marks_->clear({reserved_.begin, high_water_}); }

 private:
  Range fresh_pages(size_t bytes) override { return space_.fresh_pages(bytes); }
  Range take(size_t least, size_t most);
  Range take_from_top(size_t least, size_t most);
  void free(Range chunk);
  /// Returns how many objects it passed.
  size_t sweep_some(size_t objects);
  Ref object_reaching(size_t card) const;

  Sizing sizing_;
  std::unique_ptr<MarkTable> index_;
  std::unique_ptr<MarkTable> marks_;
  std::vector<Range> unindexed_;  ///< Runs of objects. They ascend, but during a young collection.
  std::atomic<bool> has_unindexed_{false};
  Range uncleared_;

  mutable std::mutex mutex_;
  BumpSpace space_;
  ChunkLists chunks_;
  std::vector<Range> allocated_;
  Range unswept_;
  size_t swept_bytes_ = 0;  ///< Of the gaps that this sweep has found.
  Address high_water_;
  std::atomic<size_t> used_bytes_{0};
  std::atomic<size_t> capacity_;
  std::atomic<bool> has_grown_{false};
};

bool FreeListOldGeneration::index(Budget& budget, auto visit) {
  constexpr size_t kBatch = 256;
  MarkBits index(*index_);
  TypeCache types(heap_.types.entries());
  // A mutator that is short of memory sweeps, and so reads the index.
  while (!unindexed_.empty() && !budget.is_spent()) {
    std::scoped_lock lock(mutex_);
    size_t count = 0;
    Range run = unindexed_.back();
    for (size_t most = std::min(kBatch, budget.units()); !run.empty() && count < most; count++) {
      Ref object = ref_at(run.begin);
      run.begin += types.of(header_of(object)).size_of(object);
      index.mark(object);
      visit(object);
    }
    unindexed_.back() = run;
    if (run.empty()) unindexed_.pop_back();
    budget.spend(count);
  }
  has_unindexed_ = !unindexed_.empty();
  return unindexed_.empty();
}

void FreeListOldGeneration::for_each_unindexed(auto visit) const {
  for (const std::vector<Range>* runs : {&unindexed_, &allocated_}) {
    for (Range run : *runs) {
      for (; !run.empty(); run.begin += heap_.types.size_of(ref_at(run.begin))) visit(ref_at(run.begin));
    }
  }
}

[[gnu::always_inline]] inline void FreeListOldGeneration::for_each_slot_on(size_t card, auto visitor_for) const {
  Address begin = block_start(card);
  auto scan = [&](Ref object, size_t first) {
    size_t last = begin + kBlockBytes - address_of(object);
    for_each_slot_between(object, heap_.types.of(object), first, last, visitor_for(object));
  };
  if (Ref object = object_reaching(card); object != Ref::null) scan(object, begin - address_of(object));
  for (uint64_t starts = index_->by_block()[card]; starts != 0; starts &= starts - 1) {
    scan(ref_at(begin + std::countr_zero(starts) * kWordBytes), 0);
  }
}

}  // namespace gc
