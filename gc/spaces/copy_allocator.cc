#include "gc/spaces/copy_allocator.h"

namespace gc {

Address CopyAllocator::refill(Range& free, size_t bytes) {
  if (space_.is_large(bytes)) return allocate_apart(large_, bytes);
  Range hole = free.size() < BlockSpace::kLineBytes || room_.holes == Holes::none ? next_room() : Range{};
  if (!hole.empty()) {
    retire(free);
    free = hole;
    filled_from_ = hole.begin;
  }
  // A medium object that does not fit leaves the hole to the small ones that follow.
  return bytes <= free.size() ? bump(free, bytes) : allocate_apart(overflow_, bytes);
}

Address CopyAllocator::allocate_apart(Range& cursor, size_t bytes) {
  if (bytes > cursor.size() && !take_free_blocks(cursor, bytes) && !find_long_hole(cursor, bytes)) {
    too_large_ = bytes;
    return nullptr;
  }
  if (filled_.empty() || filled_.back().end != cursor.begin) filled_.push_back({cursor.begin, cursor.begin});
  filled_.back().end += bytes;
  return bump(cursor, bytes);
}

Range CopyAllocator::next_room() {
  Range hole = next_hole(rest_);
  if (hole.empty() && take_free_blocks(hole, space_.block_bytes()) && room_.prepare) room_.prepare(hole);
  return hole;
}

/// The short holes on the way are lost to this collection, so the search is soon given up.
bool CopyAllocator::find_long_hole(Range& cursor, size_t bytes) {
  constexpr size_t kMostHoles = 256;
  for (size_t holes = 0; holes < kMostHoles && !space_.is_large(bytes); holes++) {
    Range hole = next_hole(overflow_rest_);
    if (hole.empty()) return false;
    if (bytes > hole.size()) continue;
    cursor = hole;
    return true;
  }
  return false;
}

/// From `rest`, or else from another recyclable block. Empty if there is none.
Range CopyAllocator::next_hole(Range& rest) {
  Range hole = space_.next_hole(rest);
  if (hole.empty() && room_.holes != Holes::none) hole = space_.next_hole(rest = take_recyclable());
  rest.begin = hole.end;
  return hole;
}

Range CopyAllocator::take_recyclable() {
  std::unique_lock lock(space_.mutex_);
  Range block = space_.take_recyclable(room_.holes);
  lock.unlock();
  if (room_.prepare) room_.prepare(block);
  // The processor foresees the rest of a long hole, but not the jump to the next.
  constexpr size_t kHeadBytes = 1 << 10;
  for (Range hole = space_.next_hole(block); !hole.empty(); hole = space_.next_hole({hole.end, block.end})) {
    prefetch_for_write(Range{hole.begin, std::min(hole.end, hole.begin + kHeadBytes)});
  }
  return block;
}

bool CopyAllocator::take_free_blocks(Range& cursor, size_t bytes) {
  std::unique_lock lock(space_.mutex_);
  Address untouched = space_.untouched();
  Range run;
  do {
    if (!space_.take_free_blocks(run, bytes, room_.limit, BlockSpace::State::reused)) return false;
  } while (run.begin < room_.avoided.end && room_.avoided.begin < run.end);
  if (&cursor == &large_) space_.keep_for_large_objects(run, cursor);
  lock.unlock();
  // Page faults cost less in bulk than one by one.
  if (run.end > untouched) populate(run);
  cursor = run;
  return true;
}

std::span<const Range> CopyAllocator::retire(Range& free) {
  if (free.begin != filled_from_) filled_.push_back({filled_from_, free.begin});
  free = {};
  filled_from_ = nullptr;
  return filled_;
}

}  // namespace gc
