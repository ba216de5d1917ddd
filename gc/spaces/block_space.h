#pragma once

#include <mutex>

#include "gc/events/survey.h"
#include "gc/heap/context.h"
#include "gc/heap/local_allocator.h"
#include "gc/spaces/mark_bits.h"
#include "gc/spaces/page_allocator.h"

namespace gc {

/// Immix's space: blocks, each cut into lines. A line with any part of a live object is in use. A run of the other
/// lines is a hole, and is allocated by moving a pointer through it.
///
/// A line has no mark of its own. Tracing marks every word of an object, so a line's mark is 16 bits of that bitmap.
class BlockSpace {
 public:
  static constexpr size_t kLineBytes = 128;

  /// 32 KB, or less in a heap that would have too few such blocks.
  static size_t block_bytes_for(size_t heap_bytes);

  /// `capacity` limits the bytes of the blocks that mutators may fill. The rest of `range` is for evacuation.
  BlockSpace(HeapContext& heap, Range range, size_t capacity);

  /// Null if there is no room. `local` may get more of the object's hole. Any thread may call it.
  Address allocate(LocalAllocator& local, size_t bytes);
  /// Whether so many blocks are free, next to each other or not.
  bool has_free_blocks_for(size_t bytes) const { return occupied_bytes_ + align_up(bytes, block_bytes()) <= capacity_; }
  /// Just after a sweep: whether allocate() would succeed.
  bool has_room_for(size_t bytes) const;

  /// Clears the marks, for every word of each live object to be marked.
  MarkBits start_marking();
  /// After marking: frees each block with no line in use, and queues those with holes to be recycled.
  void sweep();

  // Just after a sweep, one of these three may pick the candidates, the blocks that the next trace evacuates.

  /// The most fragmented blocks, as many as the headroom is sure to take in. Nothing is allocated in them meanwhile.
  /// None if an object of this size would then find no room.
  void choose_for_next_collection(size_t wanted_bytes);
  /// The emptiest blocks, for a trace that follows at once, and so has all free blocks to copy into.
  void choose_for_now();
  /// The emptiest run of blocks that would hold an object of this size.
  void choose_run(size_t bytes);

  size_t candidates() const { return candidates_; }
  bool should_evacuate(Ref object, size_t bytes) const {
    Address start = address_of(object);
    if (pins_.as<uint32_t>()[block_number(start)] != 0) return false;
    return is_large(bytes) ? overlaps_chosen_run({start, start + bytes}) : block_at(start).is_candidate;
  }
  /// No object is evacuated from a block while more have been pinned there than unpinned. Any thread may call it.
  void pin(Ref object, int change) {
    std::atomic_ref(pins_.as<uint32_t>()[block_number(address_of(object))]) += change;
  }
  /// Room in a free block for an evacuated object, or null.
  Address allocate_copy(size_t bytes);

  size_t capacity() const { return capacity_; }
  void resize(size_t capacity);
  size_t block_bytes() const { return size_t{1} << block_shift_; }

  /// The bytes that were alive at the last sweep or were handed out since.
  size_t used_bytes() const { return used_bytes_.load(std::memory_order_relaxed); }
  /// The bytes of all blocks that are not free.
  size_t occupied_bytes() const { return occupied_bytes_; }
  /// The bytes of the lines that the last sweep found in use.
  size_t line_bytes() const { return line_bytes_; }
  /// The bytes of the holes since the last sweep that allocation passed over, or has not come to.
  size_t unused_hole_bytes() const { return unused_hole_bytes_; }

  /// From `object` on, unless that is known to be free.
  Range allocation_around(Ref object) const;

  /// Shows each block as an area, and the holes that allocation is in.
  void survey(Survey& survey) const;

 private:
  enum class State : uint8_t { free, recyclable, unavailable };

  /// The figures are those of the last sweep.
  struct Block {
    uint16_t live_bytes = 0;
    uint16_t hole_bytes = 0;
    uint8_t holes = 0;
    State state = State::free;
    bool is_candidate = false;
    bool had_large_object = false;  ///< Since it was last free.
  };

  bool is_large(size_t bytes) const { return bytes > block_bytes() / 4; }
  bool overlaps_chosen_run(Range range) const { return range.begin < chosen_run_.end && chosen_run_.begin < range.end; }

  /// Makes candidates of the blocks with the most to gain, while their objects fit in that room.
  void choose_best(size_t room_bytes, size_t most_hole_bytes, auto gain_of);
  Range* find_room(size_t bytes);
  bool advance_to_hole(size_t bytes);
  bool take_free_blocks(Range& cursor, size_t bytes, size_t limit);
  Range next_hole(Range rest) const;
  size_t survey(Range memory, Block& block) const;

  size_t block_number(Address address) const { return (address - range_.begin) >> block_shift_; }
  Block& block_at(Address address) const { return block_table_.as<Block>()[block_number(address)]; }
  Range block_from(Address begin) const { return {begin, begin + block_bytes()}; }
  const uint16_t& line_mark(Address address) const {
    return reinterpret_cast<const uint16_t*>(marks_.by_block())[reinterpret_cast<uintptr_t>(address) / kLineBytes];
  }
  bool is_line_marked(Address address) const { return line_mark(address) != 0; }

  HeapContext& heap_;
  unsigned block_shift_;
  Range range_;
  size_t capacity_;
  Mapping block_table_;
  Mapping pins_;
  MarkTable marks_;
  std::atomic<size_t> used_bytes_{0};

  std::mutex mutex_;
  PageAllocator free_blocks_;
  std::vector<Address> recyclable_;  ///< The lowest is last, and is taken first.
  Range unswept_;                    ///< The rest of the block that `hole_` is in.
  Range hole_;
  Range overflow_;  ///< For medium objects that `hole_` is too short for.
  Range large_;
  Range copies_;
  Range chosen_run_;  ///< No copy may go here.
  unsigned holes_sought_ = 0;
  size_t candidates_ = 0;
  size_t occupied_bytes_ = 0;
  size_t line_bytes_ = 0;
  size_t unused_hole_bytes_ = 0;
  Address high_water_;  ///< All blocks from here up are free.
};

}  // namespace gc
