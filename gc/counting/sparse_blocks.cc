#include "gc/counting/sparse_blocks.h"

#include <fmt/core.h>

#include <queue>

#include "gc/object/copy.h"
#include "gc/spaces/copy_allocator.h"

namespace gc {
namespace {

bool is_sparse(Range memory, const BlockSpace::Block& block) {
  return block.live_bytes < memory.size() / 2 && !block.had_large_object;
}

}  // namespace

size_t SparseBlocks::hole_bytes() const {
  size_t bytes = 0;
  space_.blocks.for_each_block(
      [&](Range memory, const BlockSpace::Block& block) { bytes += is_sparse(memory, block) ? block.hole_bytes : 0; });
  return bytes;
}

void SparseBlocks::choose(size_t most_live_bytes) {
  ImmixSpace& blocks = space_.blocks;
  using Sparse = std::pair<size_t, Address>;
  std::vector<Sparse> all;
  blocks.for_each_block([&](Range memory, const BlockSpace::Block& block) {
    if (is_sparse(memory, block)) all.emplace_back(block.live_bytes, memory.begin);
  });
  // The mutators must do without the holes of the chosen blocks meanwhile.
  size_t most_hole_bytes = (blocks.capacity() - std::min(blocks.line_bytes(), blocks.capacity())) / 4;
  size_t live_bytes = 0;
  size_t hole_bytes = 0;
  for (std::priority_queue emptiest(std::greater<Sparse>(), std::move(all)); !emptiest.empty(); emptiest.pop()) {
    const BlockSpace::Block& block = blocks.block(emptiest.top().second);
    if (live_bytes + block.live_bytes > most_live_bytes || hole_bytes + block.hole_bytes > most_hole_bytes) break;
    live_bytes += block.live_bytes;
    hole_bytes += block.hole_bytes;
    chosen_.push_back(emptiest.top().second);
  }
  for (Address begin : chosen_) blocks.set_candidate(begin, true);
  if (are_chosen()) unsearched_ = blocks.used_range();
}

/// A slot that is not watched has been logged, so the next pause's increments will see it.
bool SparseBlocks::find_slots(Budget& budget) {
  while (!unsearched_.empty() && !budget.is_spent()) {
    Range block{unsearched_.begin, unsearched_.begin + space_.blocks.block_bytes()};
    unsearched_.begin = block.end;
    size_t slots = 0;
    space_.log.table().for_each_watched(block, [&](Ref& slot) {
      slots++;
      if (Ref object = load_raw(slot); object != Ref::null && is_chosen(object)) remembered_.push_back(&slot);
    });
    budget.spend(block.size() / kBlockBytes / 2 + slots / 2);
  }
  return unsearched_.empty();
}

std::vector<Ref> SparseBlocks::copy_objects(const SnapshotTrace& trace) {
  std::vector<Ref> copies;
  CopyAllocator allocator(space_.blocks, {.holes = BlockSpace::Holes::all});
  Range free;
  size_t copied_bytes = 0;
  size_t emptied_bytes = 0;
  for (Address begin : chosen_) {
    // Counting may have emptied it already.
    if (!space_.blocks.block(begin).is_candidate || space_.blocks.block(begin).pins != 0) continue;
    bool is_emptied = true;
    trace.for_each_marked({begin, begin + space_.blocks.block_bytes()}, [&](Ref object) {
      const Type& type = heap_.types.of(object);
      size_t bytes = type.size_of(object);
      Address place = allocator.allocate(free, bytes);
      is_emptied = is_emptied && place != nullptr;
      if (place == nullptr) return;
      Ref copy = copies.emplace_back(ref_at(place));
      move_bytes(place, address_of(object), bytes);
      space_.admit(copy, type, bytes);
      trace.spare(copy, bytes);
      space_.counts().move(object, copy);
      space_.free(object, bytes);
      set_header(object, Header::forwarding_to(copy));
      copied_bytes += bytes;
    });
    if (is_emptied) emptied_bytes += space_.blocks.block_bytes();
  }
  space_.add_to(Figure::copied_old, copied_bytes);
  space_.add_to(Figure::emptied_by_evacuation, emptied_bytes);
  heap_.journal.explain(fmt::format("Emptied {}K of sparse blocks by copying {}K, with {} slots remembered",
                                    emptied_bytes >> 10, copied_bytes >> 10, remembered_.size()));
  return copies;
}

void SparseBlocks::evacuate(SnapshotTrace& trace, Decrements& decrements) {
  constexpr size_t kPrefetchDistance = 16;
  auto update = [this](Ref& slot) { forward(slot); };
  for (Ref copy : copy_objects(trace)) for_each_slot(copy, heap_.types.of(copy), update);
  for (size_t i = 0; i < remembered_.size(); i++) {
    if (i + kPrefetchDistance < remembered_.size()) __builtin_prefetch(remembered_[i + kPrefetchDistance], 1);
    if (is_still_slot(remembered_[i])) forward(*remembered_[i]);
  }
  EachSlot updater(update);
  heap_.visit_outside_slots(updater);
  decrements.for_each_list([&](std::vector<Ref>& objects) { updater.visit(objects); });

  // If the blocks waited for the concurrent sweep, mutators would take their holes first.
  for (Address begin : chosen_) {
    trace.sweep_block(begin);
    space_.sweep_block(begin);
  }
  forget();
}

void SparseBlocks::forget() {
  for (Address begin : chosen_) space_.blocks.set_candidate(begin, false);
  chosen_.clear();
  remembered_.clear();
  unsearched_ = {};
}

void SparseBlocks::survey(Survey& survey) const {
  for (const Ref* slot : remembered_) {
    if (is_still_slot(slot) && *slot != Ref::null && is_chosen(*slot)) survey.remembered(*slot);
  }
}

}  // namespace gc
