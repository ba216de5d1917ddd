#include "gc/counting/counted_space.h"

#include <array>
#include <utility>

namespace gc {
namespace {

constexpr std::array kFigureNames = {
    "reclaimed_young_bytes", "reclaimed_by_counts_bytes", "reclaimed_by_trace_bytes",   "reclaimed_by_full_bytes",
    "copied_young_bytes",    "copied_old_bytes",          "emptied_by_evacuation_bytes"};

}  // namespace

CountedSpace::CountedSpace(HeapContext& heap, ImmixSpace& blocks)
    : blocks(blocks),
      log(heap.range(), heap.tables),
      heap_(heap),
      counts_(heap.range(), heap.tables, "counts"),
      is_unswept_(number_of(blocks.range().end)) {
  blocks.prepare_table(counts_.memory_of(heap.range()));
  blocks.prepare_table(log.table().memory_of(heap.range()));
  for (const char* name : kFigureNames) heap.journal.figure(name) = 0;
}

size_t CountedSpace::take_young_bytes() {
  size_t allocated_bytes = heap_.journal.pause().allocated_bytes;
  return allocated_bytes - std::exchange(allocated_at_pause_, allocated_bytes);
}

void CountedSpace::add_to(Figure figure, size_t bytes) {
  heap_.journal.figure(kFigureNames[static_cast<size_t>(figure)]) += static_cast<double>(bytes);
}

void CountedSpace::prefetch_tables(Range block) const {
  for (Range table : {blocks.mark_table().memory_of(block), log.table().memory_of(block), counts_.memory_of(block)}) {
    prefetch_for_write(table);
  }
}

void CountedSpace::watch_other_slots(Ref object, const Type& type) {
  if ((type.extras & Type::kElements) != 0) return log.table().watch(element_slots(object));
  for_each_slot(object, type, [this](Ref& slot) { log.table().watch(&slot); });
}

/// A referent that it clears gets no decrement. If that was counted, it is about to be swept, or else to be finalized,
/// and is then left to a later trace.
void CountedSpace::hand_over_references(const std::function<void()>& process) {
  size_t earlier = heap_.references().cleared().size();
  process();
  for (Ref reference : heap_.references().cleared().subspan(earlier)) {
    // The host is to have it, though its last decrement may be waiting.
    hold(reference);
    // A final reference now points at itself.
    if (heap_.types.of(reference).description->strength == Strength::final) counts().increment(reference);
  }
}

void CountedSpace::free(Ref object, size_t bytes) {
  Range memory{address_of(object), address_of(object) + bytes};
  counts().forget(object);
  blocks.marks().unmark_words(object, bytes);
  log.table().unwatch_atomically(memory);
  for (size_t block = number_of(memory.begin); block <= number_of(memory.end - 1); block++) {
    if (is_unswept_[block]) continue;
    is_unswept_[block] = true;
    unswept_.push_back(blocks.range().begin + (block << blocks.block_shift()));
    has_unswept_.store(true, std::memory_order_relaxed);
  }
}

/// The space skips a block that is being allocated in, which the next pause sweeps anyway.
void CountedSpace::sweep_freed_blocks(Budget& budget) {
  for (; !unswept_.empty() && !budget.is_spent(); unswept_.pop_back()) {
    is_unswept_[number_of(unswept_.back())] = false;
    sweep_block(unswept_.back());
    budget.spend(blocks.block_bytes() / kBlockBytes / 2);
  }
  has_unswept_ = !unswept_.empty();
}

void CountedSpace::recount() {
  Range all{blocks.range().begin, blocks.untouched()};
  counts_.clear(all);
  log.table().unwatch(all);
  log.clear();
  held.clear();

  MarkBits words = blocks.marks();
  for (Range rest = blocks.used_range(); !rest.empty() && (rest.begin = words.next_marked(rest)) != rest.end;) {
    Ref object = ref_at(rest.begin);
    const Type& type = heap_.types.of(object);
    for_each_slot(object, type, [this](Ref& slot) {
      log.table().watch(&slot);
      if (slot != Ref::null) counts().increment(slot);
    });
    rest.begin += type.size_of(object);
  }
  EachSlot holder([this](Ref root) {
    if (root != Ref::null) hold(root);
  });
  heap_.visit_outside_slots(holder);
}

const char* CountedSpace::check_slot(const Ref& slot) const {
  if (!log.bits().is_unlogged(&slot) || is_counted(slot)) return nullptr;
  return "has no count, but is in a counted slot that no barrier has logged";
}

}  // namespace gc
