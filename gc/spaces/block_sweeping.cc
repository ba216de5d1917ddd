// How a BlockSpace gets its memory back.

#include <ranges>
#include <utility>

#include "gc/spaces/block_space.h"

namespace gc {

void BlockSpace::sweep(const LineSource& source) {
  std::vector<Address> blocks;
  for_each_block([&](Range memory, const Block& /*block*/) {
    set_candidate(memory.begin, false);
    blocks.push_back(memory.begin);
  });
  for (Address begin : std::exchange(recyclable_, {})) block_at(begin).is_queued = false;
  sweep_each(blocks, source);
  while (high_water_ > range_.begin && block_at(high_water_ - 1).state == State::free) high_water_ -= block_bytes();
}

void BlockSpace::sweep_new(const LineSource& source) {
  std::vector<Address> blocks = new_blocks_;
  std::ranges::sort(blocks);
  sweep_each(blocks, source);
  for (Address begin : blocks | std::views::reverse) note_if_roomy(begin);
}

/// `blocks` ascend, and all that have new objects are among them.
void BlockSpace::sweep_each(std::span<const Address> blocks, const LineSource& source) {
  hole_ = rest_ = overflow_ = large_ = {};
  shared_bytes_.clear();
  new_blocks_.clear();
  young_bytes_ = 0;

  auto queued = std::ssize(recyclable_);
  Range free;
  for (Address begin : blocks) {
    record(begin, source(block_from(begin)));
    if (block_at(begin).state == State::recyclable) queue(begin);
    if (block_at(begin).state != State::free) continue;
    if (free.end != begin) free_blocks_.free(std::exchange(free, {begin, begin}));
    free.end += block_bytes();
  }
  free_blocks_.free(free);
  std::reverse(recyclable_.begin() + queued, recyclable_.end());
  used_bytes_ = live_bytes();
  unused_hole_bytes_ = occupied_bytes() - line_bytes() - candidate_hole_bytes_;
}

void BlockSpace::sweep_block(Address begin, const BlockUse& use) {
  std::scoped_lock lock(mutex_);
  Block& block = block_at(begin);
  if (block.state == State::free || block.has_new_objects()) return;
  used_bytes_ -= block.live_bytes;
  if (!block.is_candidate) unused_hole_bytes_ -= block.hole_bytes;
  record(begin, use);
  used_bytes_ += block.live_bytes;
  if (!block.is_candidate) unused_hole_bytes_ += block.hole_bytes;
  if (block.state == State::free) free_blocks_.free(block_from(begin));
  if (block.state == State::recyclable) queue(begin);
  note_if_roomy(begin);
}

void BlockSpace::note_if_roomy(Address begin) {
  Block& block = block_at(begin);
  if (block.hole_bytes > block_bytes() / 3 && !std::exchange(block.is_roomy, true)) roomy_.push_back(begin);
}

void BlockSpace::queue(Address begin) {
  if (!std::exchange(block_at(begin).is_queued, true)) recyclable_.push_back(begin);
}

/// Brings a block's state and figures up to date, and the totals with them. Only one thread writes those at a time.
void BlockSpace::record(Address begin, const BlockUse& use) {
  auto add = [](std::atomic<size_t>& total, size_t change) { total.store(total + change, std::memory_order_relaxed); };
  Block& block = block_at(begin);
  size_t line_bytes = use.lines.count() * kLineBytes;
  add(live_bytes_, use.live_bytes - block.live_bytes);
  add(line_bytes_, line_bytes - block.lines.count() * kLineBytes);

  bool was_candidate = block.is_candidate;
  if (was_candidate) count_candidate(block, -1);
  block.lines = use.lines;
  block.owner = nullptr;
  block.live_bytes = use.live_bytes;
  if (line_bytes == 0) {
    block.state = State::free;
    block.hole_bytes = block.holes = 0;
    block.is_candidate = block.had_large_object = false;
    add(occupied_bytes_, -block_bytes());
    return heap_.poison(block_from(begin));
  }
  block.hole_bytes = block_bytes() - line_bytes;
  block.holes = use.lines.count_holes(block_bytes() / kLineBytes);
  block.state = block.holes != 0 ? State::recyclable : State::full;
  if (was_candidate) count_candidate(block, 1);
}

void BlockSpace::count_candidate(const Block& block, int change) {
  candidates_ += change;
  candidate_hole_bytes_ += ptrdiff_t{change} * block.hole_bytes;
}

void BlockSpace::set_candidate(Address begin, bool is_candidate) {
  Block& block = block_at(begin);
  if (std::exchange(block.is_candidate, is_candidate) == is_candidate) return;
  int change = is_candidate ? 1 : -1;
  count_candidate(block, change);
  if (block.state != State::recyclable) return;
  unused_hole_bytes_ -= ptrdiff_t{change} * block.hole_bytes;
  if (!is_candidate) queue(begin);
}

}  // namespace gc
