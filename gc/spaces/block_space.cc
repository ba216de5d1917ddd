// How a BlockSpace allocates.

#include "gc/spaces/block_space.h"

#include <cstring>

#include "gc/config/common_options.h"
#include "gc/spaces/bump_space.h"

namespace gc {
namespace {

/// No thread holds more than this share of the space, or throws away more than a line or this share of a buffer.
constexpr size_t kShare = 64;

void give_buffer(LocalAllocator& local, Range buffer) {
  std::memset(buffer.begin, 0, buffer.size());
  local.set_buffer(buffer.begin, buffer.end);
}

/// An object of no size would begin where the free part of the buffer does.
Address end_of_buffer(LocalAllocator& local) { return address_of(local.take(0, ref_at)) + local.room(); }

}  // namespace

size_t BlockSpace::block_bytes_for(size_t heap_bytes) {
  constexpr size_t kEnoughBlocks = 128;
  return std::clamp(std::bit_floor(heap_bytes / kEnoughBlocks), kPageBytes, LineMap::kLines * kLineBytes);
}

BlockSpace::BlockSpace(HeapContext& heap, Range range, size_t capacity)
    : heap_(heap),
      block_shift_(std::countr_zero(block_bytes_for(range.size()))),
      range_{range.begin, align_down(range.end, block_bytes())},
      capacity_(capacity),
      blocks_(range.size() / block_bytes() * sizeof(Block)),
      free_blocks_(range_),
      high_water_(range.begin),
      untouched_(range.begin) {
  heap.tables.declare("blocks", range.size() / block_bytes() * sizeof(Block));
}

void BlockSpace::prepare_table(Range table) const {
  if (heap_.settings.flag(kHugePages)) use_huge_pages(table);
  if (!heap_.settings.flag(kPreTouch)) return;
  size_t bytes_per_block = table.size() / (range_.size() / block_bytes());
  populate({table.begin, table.begin + bytes_per_block * (capacity_ / block_bytes())});
}

Address BlockSpace::allocate(LocalAllocator& local, size_t bytes) {
  size_t buffer_bytes = std::min(local.next_buffer_bytes(), align_down(capacity_ / kShare));
  bool refills = local.enabled() && !is_large(bytes) && local.room() < std::max(kLineBytes, buffer_bytes / kShare);
  Range hole = refills ? next_own_hole(local) : Range{};
  if (hole.empty()) return allocate_shared(local, bytes, refills ? buffer_bytes : 0);
  // If a medium object does not fit, the hole is left to the small ones that follow.
  Address object = bump(hole, bytes);
  give_buffer(local, hole);
  return object != nullptr ? object : allocate_shared(local, bytes, 0);
}

/// Empty if the thread has no block to itself, and gets none.
Range BlockSpace::next_own_hole(LocalAllocator& local) {
  Address end = end_of_buffer(local);
  Range rest{end, align_up(end, block_bytes())};
  if (!rest.empty() && block_at(end).owner == &local) {
    if (Range hole = next_hole(rest); !hole.empty()) return hole;
  }
  return next_hole(take_own_block(local));
}

/// A thread first has to use up a block's worth of shared holes. If each had a block, thousands could fill the heap
/// with an object each.
Range BlockSpace::take_own_block(const LocalAllocator& local) {
  std::scoped_lock lock(mutex_);
  if (shared_bytes_[&local] < block_bytes() || block_bytes() > capacity_ / kShare) return {};
  Range memory = take_for_mutator();
  if (!memory.empty()) {
    used_bytes_ += block_at(memory.begin).hole_bytes;
    unused_hole_bytes_ -= block_at(memory.begin).hole_bytes;
  } else if (take_young_blocks(memory, block_bytes())) {
    used_bytes_ += block_bytes();
  } else {
    return {};
  }
  block_at(memory.begin).owner = &local;
  return memory;
}

/// If the object goes in the shared hole, `local` gets up to `buffer_bytes` more of that.
Address BlockSpace::allocate_shared(LocalAllocator& local, size_t bytes, size_t buffer_bytes) {
  std::unique_lock lock(mutex_);
  Range* room = find_room(bytes);
  if (room == nullptr) return nullptr;
  bool refills = room == &hole_ && buffer_bytes != 0;
  size_t taken = refills ? std::min(bytes + buffer_bytes, room->size()) : bytes;
  Address object = bump(*room, taken);
  used_bytes_.store(used_bytes() + taken, std::memory_order_relaxed);
  if (!refills) return object;
  shared_bytes_[&local] += taken;
  lock.unlock();
  give_buffer(local, {object + bytes, object + taken});
  return object;
}

/// The shared cursor that has room for an object of this size, or null.
Range* BlockSpace::find_room(size_t bytes) {
  auto has_room = [&](Range& cursor) { return bytes <= cursor.size() || take_young_blocks(cursor, bytes); };
  if (is_large(bytes)) {
    if (has_room(large_)) return &large_;
  } else if (bytes > kLineBytes && bytes > hole_.size() && recycles_ && !recyclable_.empty()) {
    // To look for a hole that fits a medium object would waste all the shorter ones on the way.
    if (has_room(overflow_)) return &overflow_;
  }
  if (bytes > block_bytes()) return nullptr;
  if (advance_to_hole(bytes) || has_room(hole_)) return &hole_;
  return bytes <= overflow_.size() ? &overflow_ : nullptr;
}

/// Moves `hole_` on through the recyclable blocks until it is long enough. Returns false if there are no more.
bool BlockSpace::advance_to_hole(size_t bytes) {
  if (bytes <= hole_.size()) return true;
  while (true) {
    if (rest_.empty()) rest_ = take_for_mutator();
    if (rest_.empty()) return false;
    hole_ = next_hole(rest_);
    rest_.begin = hole_.end;
    if (bytes <= hole_.size()) {
      unused_hole_bytes_ -= hole_.size();
      return true;
    }
  }
}

/// A block with holes. Empty if there is none.
Range BlockSpace::take_for_mutator() { return recycles_ ? take_recyclable(Holes::all) : Range{}; }

Range BlockSpace::take_recyclable(Holes holes) {
  Range memory = take_from(roomy_, &Block::is_roomy);
  return memory.empty() && holes == Holes::all ? take_from(recyclable_, &Block::is_queued) : memory;
}

Range BlockSpace::take_from(std::vector<Address>& blocks, bool Block::* is_in) {
  while (!blocks.empty()) {
    Address begin = blocks.back();
    blocks.pop_back();
    Block& block = block_at(begin);
    block.*is_in = false;
    if (block.state != State::recyclable || block.is_candidate) continue;
    block.state = State::reused;
    new_blocks_.push_back(begin);
    return block_from(begin);
  }
  return {};
}

/// The first in `rest`, which is the end of a block. Empty, at that end, if there is none.
Range BlockSpace::next_hole(Range rest) const {
  if (rest.empty()) return rest;
  const LineMap& lines = block_at(rest.begin).lines;
  Address begin = rest.end - block_bytes();
  size_t first = lines.next_free(line_of(rest.begin));
  return {std::min(begin + first * kLineBytes, rest.end),
          std::min(begin + lines.next_used(first) * kLineBytes, rest.end)};
}

bool BlockSpace::take_young_blocks(Range& cursor, size_t bytes) {
  if (young_bytes_ >= young_limit_) return false;
  Range before = cursor;
  if (!take_free_blocks(cursor, bytes, capacity_, State::young)) return false;
  young_bytes_ += cursor.size();
  if (&cursor == &large_) keep_for_large_objects(cursor, before);
  return true;
}

/// Points `cursor` at free blocks with room for `bytes`, unless more than `limit` would then be occupied.
bool BlockSpace::take_free_blocks(Range& cursor, size_t bytes, size_t limit, State state) {
  size_t run_bytes = align_up(bytes, block_bytes());
  Range run = occupied_bytes() + run_bytes <= limit ? free_blocks_.allocate(run_bytes) : Range{};
  if (run.empty()) return false;
  occupied_bytes_ += run_bytes;
  high_water_ = std::max(high_water_, run.end);
  untouched_ = std::max(untouched_, run.end);
  for (Address begin = run.begin; begin < run.end; begin += block_bytes()) {
    block_at(begin).state = state;
    new_blocks_.push_back(begin);
  }
  cursor = run;
  return true;
}

/// Only a large object may reach from one block into the next, so only then does a run join what was left `before` it.
void BlockSpace::keep_for_large_objects(Range& run, Range before) {
  for (Address begin = run.begin; begin < run.end; begin += block_bytes()) block_at(begin).had_large_object = true;
  if (before.end == run.begin) run.begin = before.begin;
}

bool BlockSpace::has_room_for(size_t bytes) const {
  if (has_free_blocks_for(bytes) && free_blocks_.can_allocate(align_up(bytes, block_bytes()))) return true;
  return std::ranges::any_of(recyclable_, [&](Address begin) {
    if (block_at(begin).state != State::recyclable || block_at(begin).is_candidate) return false;
    for (Range rest = block_from(begin); bytes <= rest.size() && !rest.empty();) {
      Range hole = next_hole(rest);
      if (bytes <= hole.size()) return true;
      rest.begin = hole.end;
    }
    return false;
  });
}

void BlockSpace::resize(size_t capacity) {
  if (capacity < capacity_) free_blocks_.release_free();
  capacity_ = capacity;
}

bool BlockSpace::is_new(Ref object) const {
  Address start = address_of(object);
  if (!used_range().contains(start)) return false;
  return block_at(start).has_new_objects() && !block_at(start).lines.is_set(line_of(start)) &&
         std::ranges::none_of(std::array{rest_, hole_, overflow_, large_},
                              [start](Range free) { return free.contains(start); });
}

void BlockSpace::survey(Survey& survey, Area::Kind young, Area::Kind old) const {
  Address end = std::max(high_water_, range_.begin + capacity_);
  for (Address begin = range_.begin; begin < end; begin += block_bytes()) {
    const Block& block = block_at(begin);
    Range memory = block_from(begin);
    if (block.state == State::free) {
      survey.area({"Free block", Area::Kind::free, memory});
    } else if (block.state == State::recyclable) {
      survey.area(
          {block.is_candidate ? "Candidate" : "Recyclable", old, memory, block.live_bytes, memory.size(), true});
      survey_holes(survey, memory);
    } else {
      Area::Kind kind = block.state == State::young ? young : old;
      survey.area({kind != old ? "Young block" : "Block", kind, memory, memory.size(), memory.size()});
    }
  }
  survey_holes(survey, rest_);
  for (Range hole : {hole_, overflow_}) {
    if (!hole.empty()) survey.free_cell(hole);
  }
}

void BlockSpace::survey_holes(Survey& survey, Range rest) const {
  if (!survey.wants_details()) return;
  for (Range hole = next_hole(rest); !hole.empty(); hole = next_hole({hole.end, rest.end})) survey.free_cell(hole);
}

}  // namespace gc
