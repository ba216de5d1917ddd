#include "gc/spaces/block_space.h"

#include <utility>

#include "gc/spaces/bump_space.h"

namespace gc {

size_t BlockSpace::block_bytes_for(size_t heap_bytes) {
  constexpr size_t kLargestBlockBytes = 32 << 10;
  constexpr size_t kEnoughBlocks = 128;
  return std::clamp(std::bit_floor(heap_bytes / kEnoughBlocks), kPageBytes, kLargestBlockBytes);
}

BlockSpace::BlockSpace(HeapContext& heap, Range range, size_t capacity)
    : heap_(heap),
      block_shift_(std::countr_zero(block_bytes_for(range.size()))),
      range_{range.begin, align_down(range.end, block_bytes())},
      capacity_(capacity),
      block_table_(range.size() / block_bytes() * sizeof(Block)),
      pins_(range.size() / block_bytes() * sizeof(uint32_t)),
      marks_(range, heap.tables, "marks"),
      free_blocks_(range_),
      high_water_(range.begin) {
  heap.tables.declare("blocks", range.size() / block_bytes() * (sizeof(Block) + sizeof(uint32_t)));
}

Address BlockSpace::allocate(LocalAllocator& local, size_t bytes) {
  // No thread holds more than a small share of the space, or throws away more than a line or a small share of a buffer.
  constexpr size_t kShare = 64;
  std::unique_lock lock(mutex_);
  Range* room = find_room(bytes);
  if (room == nullptr) return nullptr;
  size_t buffer_bytes = std::min(local.next_buffer_bytes(), align_down(capacity_ / kShare));
  bool refills = local.enabled() && room == &hole_ && local.room() <= std::max(kLineBytes, buffer_bytes / kShare);
  size_t taken = refills ? std::min(bytes + buffer_bytes, room->size()) : bytes;
  Address object = bump(*room, taken);
  used_bytes_.store(used_bytes() + taken, std::memory_order_relaxed);
  lock.unlock();

  if (refills) {
    std::memset(object + bytes, 0, taken - bytes);
    local.set_buffer(object + bytes, object + taken);
  }
  return object;
}

/// The cursor that has room for an object of this size, or null.
Range* BlockSpace::find_room(size_t bytes) {
  auto has_room = [&](Range& cursor) { return bytes <= cursor.size() || take_free_blocks(cursor, bytes, capacity_); };
  if (is_large(bytes)) {
    if (has_room(large_)) return &large_;
  } else if (bytes > kLineBytes && bytes > hole_.size() && !recyclable_.empty()) {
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
  while (!unswept_.empty() || !recyclable_.empty()) {
    if (unswept_.empty()) {
      unswept_ = block_from(recyclable_.back());
      recyclable_.pop_back();
      block_at(unswept_.begin).state = State::unavailable;
    }
    heap_.journal.costs.sample<61>(MutatorCost::sweep, holes_sought_, [&] { hole_ = next_hole(unswept_); });
    unswept_.begin = hole_.end;
    if (bytes <= hole_.size()) {
      unused_hole_bytes_ -= hole_.size();
      return true;
    }
  }
  return false;
}

/// Empty, at the end of `rest`, if there is none.
Range BlockSpace::next_hole(Range rest) const {
  while (!rest.empty() && is_line_marked(rest.begin)) rest.begin += kLineBytes;
  return {rest.begin, rest.empty() ? rest.end : align_down(MarkBits(marks_).next_marked(rest), kLineBytes)};
}

/// Points `cursor` at free blocks with room for `bytes`, unless more than `limit` would then be occupied.
bool BlockSpace::take_free_blocks(Range& cursor, size_t bytes, size_t limit) {
  size_t run_bytes = align_up(bytes, block_bytes());
  Range run = occupied_bytes_ + run_bytes <= limit ? free_blocks_.allocate(run_bytes) : Range{};
  if (run.empty()) return false;
  occupied_bytes_ += run_bytes;
  high_water_ = std::max(high_water_, run.end);
  for (Address begin = run.begin; begin < run.end; begin += block_bytes()) {
    block_at(begin) = {.state = State::unavailable, .had_large_object = &cursor == &large_};
  }
  // Only a large object may reach from one block into the next.
  cursor = {&cursor == &large_ && cursor.end == run.begin ? cursor.begin : run.begin, run.end};
  return true;
}

bool BlockSpace::has_room_for(size_t bytes) const {
  if (has_free_blocks_for(bytes) && free_blocks_.can_allocate(align_up(bytes, block_bytes()))) return true;
  return std::ranges::any_of(recyclable_, [&](Address begin) {
    for (Range rest = block_from(begin); bytes <= rest.size() && !rest.empty();) {
      Range hole = next_hole(rest);
      if (bytes <= hole.size()) return true;
      rest.begin = hole.end;
    }
    return false;
  });
}

void BlockSpace::choose_best(size_t room_bytes, size_t most_hole_bytes, auto gain_of) {
  // Copies fill a block but for one object, so to three quarters at least. If room ran out, each candidate would keep
  // a few objects, none would become free, and there would never be room again.
  size_t sure_fill = block_bytes() * 3 / 4;
  std::vector<Block*> fragmented;
  for (Address begin = range_.begin; begin < high_water_; begin += block_bytes()) {
    Block& block = block_at(begin);
    if (block.live_bytes != 0 && block.live_bytes <= sure_fill && !block.had_large_object) fragmented.push_back(&block);
  }
  std::ranges::sort(fragmented, std::greater(), [&](const Block* block) { return gain_of(*block); });
  size_t room = room_bytes / block_bytes() * sure_fill;
  size_t hole_bytes = 0;
  for (Block* block : fragmented) {
    if (block->live_bytes > room || hole_bytes > most_hole_bytes) break;
    room -= block->live_bytes;
    hole_bytes += block->hole_bytes;
    block->is_candidate = true;
    candidates_++;
  }
}

void BlockSpace::choose_for_now() {
  auto free_bytes = [this](const Block& block) { return block_bytes() - block.live_bytes; };
  choose_best(range_.size() - occupied_bytes_, SIZE_MAX, free_bytes);
}

void BlockSpace::choose_for_next_collection(size_t wanted_bytes) {
  constexpr size_t kShare = 4;
  // Allocation cannot use the dead part of a line in use, and wastes about a line at the end of each hole.
  auto wasted_bytes = [this](const Block& block) {
    return block_bytes() - block.hole_bytes - block.live_bytes + block.holes * kLineBytes;
  };
  size_t headroom = range_.size() - std::max(occupied_bytes_, capacity_);
  choose_best(headroom, (capacity_ - std::min(line_bytes_, capacity_)) / kShare, wasted_bytes);
  std::vector<Address> all = recyclable_;
  std::erase_if(recyclable_, [this](Address begin) { return block_at(begin).is_candidate; });
  if (has_room_for(wanted_bytes)) {
    unused_hole_bytes_ = 0;
    for (Address begin : recyclable_) unused_hole_bytes_ += block_at(begin).hole_bytes;
    return;
  }
  recyclable_ = std::move(all);
  for (Address begin = range_.begin; begin < high_water_; begin += block_bytes()) block_at(begin).is_candidate = false;
  candidates_ = 0;
}

void BlockSpace::choose_run(size_t bytes) {
  // A large object may find no place to go, so a run that may have one is the last resort.
  auto cost_of = [&](Address begin) {
    return block_at(begin).live_bytes + (block_at(begin).had_large_object ? range_.size() : 0);
  };
  size_t run_bytes = align_up(bytes, block_bytes());
  size_t least_cost = SIZE_MAX;
  size_t cost = 0;
  for (Address end = range_.begin + block_bytes(); end <= range_.end; end += block_bytes()) {
    cost += cost_of(end - block_bytes());
    if (end < range_.begin + run_bytes) continue;
    if (cost < least_cost) std::tie(least_cost, chosen_run_) = std::pair(cost, Range{end - run_bytes, end});
    cost -= cost_of(end - run_bytes);
  }
  for (Address begin = chosen_run_.begin; begin < chosen_run_.end; begin += block_bytes()) {
    block_at(begin).is_candidate = block_at(begin).state != State::free;
  }
  candidates_ = chosen_run_.size() / block_bytes();
}

Address BlockSpace::allocate_copy(size_t bytes) {
  Range& cursor = is_large(bytes) ? large_ : copies_;
  while (bytes > cursor.size() && take_free_blocks(cursor, bytes, range_.size())) {
    if (overlaps_chosen_run(cursor)) cursor = {};
  }
  return bump(cursor, bytes);
}

MarkBits BlockSpace::start_marking() {
  marks_.clear({range_.begin, high_water_});
  return MarkBits(marks_);
}

/// Counts a block's live bytes and holes. Returns the bytes of its lines in use.
size_t BlockSpace::survey(Range memory, Block& block) const {
  size_t live_bytes = count_marks(marks_, memory) * kWordBytes;
  block = {.live_bytes = static_cast<uint16_t>(live_bytes),
           .had_large_object = block.had_large_object && live_bytes != 0};
  if (live_bytes == 0) return 0;
  std::span<const uint16_t> lines(&line_mark(memory.begin), memory.size() / kLineBytes);
  // With no branch, the compiler takes many lines at a time.
  uint16_t used_lines = lines[0] != 0 ? 1 : 0;
  uint16_t holes = 1 - used_lines;
  for (size_t i = 1; i < lines.size(); i++) {
    used_lines += lines[i] != 0 ? 1 : 0;
    holes += (lines[i] == 0) > (lines[i - 1] == 0) ? 1 : 0;
  }
  block.holes = holes;
  block.hole_bytes = memory.size() - used_lines * kLineBytes;
  block.state = holes != 0 ? State::recyclable : State::unavailable;
  return used_lines * kLineBytes;
}

void BlockSpace::sweep() {
  unswept_ = hole_ = overflow_ = large_ = copies_ = chosen_run_ = {};
  recyclable_.clear();
  free_blocks_.forget_free();
  occupied_bytes_ = line_bytes_ = candidates_ = 0;
  size_t live_bytes = 0;
  Address free_from = range_.begin;
  for (Address begin = range_.begin; begin < high_water_; begin += block_bytes()) {
    Block& block = block_at(begin);
    if (block.state == State::free) continue;
    Range memory = block_from(begin);
    line_bytes_ += survey(memory, block);
    if (block.state == State::free) {
      heap_.poison(memory);
      continue;
    }
    free_blocks_.free({std::exchange(free_from, memory.end), begin});
    occupied_bytes_ += memory.size();
    live_bytes += block.live_bytes;
    if (block.state == State::recyclable) recyclable_.push_back(begin);
  }
  free_blocks_.free({free_from, range_.end});
  high_water_ = free_from;
  used_bytes_ = live_bytes;
  unused_hole_bytes_ = occupied_bytes_ - line_bytes_;
  std::ranges::reverse(recyclable_);
}

void BlockSpace::resize(size_t capacity) {
  if (capacity < capacity_) free_blocks_.release_free();
  capacity_ = capacity;
}

Range BlockSpace::allocation_around(Ref object) const {
  Address start = address_of(object);
  if (start >= high_water_) return {};
  bool is_new = block_at(start).state == State::unavailable && !is_line_marked(start) &&
                std::ranges::none_of(std::array{unswept_, hole_, overflow_, large_},
                                     [start](Range free) { return free.contains(start); });
  return is_new || MarkBits(marks_).is_marked(object) ? Range{start, high_water_} : Range{};
}

void BlockSpace::survey(Survey& survey) const {
  Address end = std::max(high_water_, range_.begin + capacity_);
  for (Address begin = range_.begin; begin < end; begin += block_bytes()) {
    const Block& block = block_at(begin);
    if (block.state == State::free) {
      survey.area({"Free block", Area::Kind::free, block_from(begin)});
    } else if (block.state == State::recyclable) {
      survey.area({block.is_candidate ? "Candidate" : "Recyclable", Area::Kind::general, block_from(begin),
                   block.live_bytes, block_bytes(), true});
    } else {
      survey.area({"Block", Area::Kind::general, block_from(begin), block_bytes(), block_bytes()});
    }
  }
  for (Range hole : {hole_, overflow_}) {
    if (!hole.empty()) survey.free_cell(hole);
  }
}

}  // namespace gc
