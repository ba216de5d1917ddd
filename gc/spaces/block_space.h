#pragma once

#include <functional>
#include <mutex>
#include <unordered_map>

#include "gc/events/survey.h"
#include "gc/heap/context.h"
#include "gc/heap/local_allocator.h"
#include "gc/spaces/line_map.h"
#include "gc/spaces/page_allocator.h"

namespace gc {

/// What a collector finds alive in one block.
struct BlockUse {
  LineMap lines{};  ///< Those with any part of a live object.
  size_t live_bytes = 0;
};

/// Tells a sweep what is alive in a block, by marks or by counts.
using LineSource = std::function<BlockUse(Range block)>;

/// Immix's heap: blocks, each cut into lines. A run of lines that are not in use is a hole, and is allocated by moving
/// a pointer through it. A thread that allocates much has a block to itself, and goes from hole to hole with no lock.
class BlockSpace {
 public:
  static constexpr size_t kLineBytes = 128;

  enum class State : uint8_t {
    free,
    recyclable,  ///< It has holes.
    full,
    // The rest have been allocated in since the last sweep.
    reused,  ///< It was recyclable, or it has copies.
    young,   ///< It was free, so it has only new objects.
  };

  /// The recyclable blocks whose holes may be used. A roomy one is a third free.
  enum class Holes : uint8_t { none, roomy, all };

  /// The figures are those of its last sweep.
  struct Block {
    LineMap lines{};
    const LocalAllocator* owner = nullptr;  ///< That has its holes to itself.
    uint32_t pins = 0;
    uint16_t live_bytes = 0;
    uint16_t hole_bytes = 0;
    uint8_t holes = 0;
    State state = State::free;
    bool is_candidate = false;      ///< For evacuation. It is not recycled.
    bool had_large_object = false;  ///< Since it was last free. Only such a block shares an object with its neighbour.
    bool is_queued = false;         ///< In `recyclable_`.
    bool is_roomy = false;          ///< In `roomy_`.

    bool has_new_objects() const { return state >= State::reused; }
  };

  /// 32 KB, or less in a heap that would have too few such blocks.
  static size_t block_bytes_for(size_t heap_bytes);

  /// `capacity` limits the bytes of the blocks that mutators may fill. The rest of `range` is for evacuation.
  BlockSpace(HeapContext& heap, Range range, size_t capacity);

  /// Gives a side table huge pages, and touches it beforehand, if the heap is treated so. Pauses use it at random.
  void prepare_table(Range table) const;

  // Any thread may call these.

  /// Null if there is no room. `local` may get more of the object's hole.
  Address allocate(LocalAllocator& local, size_t bytes);
  /// Counts the pins in the object's block, from which a collector evacuates nothing while there are any.
  void pin(Ref object, int change) { std::atomic_ref(block_at(address_of(object)).pins) += change; }
  /// Sweeps one block while mutators allocate, unless it is free or has new objects.
  void sweep_block(Address begin, const BlockUse& use);

  // These are for pauses.

  /// Frees each block with no line in use, and queues those with holes to be recycled. None is a candidate afterwards.
  void sweep(const LineSource& source);
  /// The same for new_blocks() alone.
  void sweep_new(const LineSource& source);
  /// Where each block with new objects begins.
  std::span<const Address> new_blocks() const { return new_blocks_; }

  void set_candidate(Address begin, bool is_candidate);
  size_t candidates() const { return candidates_; }

  /// Whether mutators use holes. If not, they get only free blocks.
  void set_recycling(bool recycles) { recycles_ = recycles; }
  /// Mutators get no more free blocks once the young ones have so many bytes.
  void limit_young_blocks(size_t bytes) { young_limit_ = bytes; }
  void resize(size_t capacity);

  /// Whether so many blocks are free, next to each other or not.
  bool has_free_blocks_for(size_t bytes) const { return occupied_bytes_ + align_up(bytes, block_bytes()) <= capacity_; }
  /// Just after a sweep: whether a hole or a run of free blocks would hold the object.
  bool has_room_for(size_t bytes) const;

  /// Calls `visit(Range memory, const Block& block)` for each block that is not free, in address order.
  void for_each_block(auto visit) const {
    for (Address begin = range_.begin; begin < high_water_; begin += block_bytes()) {
      if (const Block& block = block_at(begin); block.state != State::free) visit(block_from(begin), block);
    }
  }
  const Block& block(Address address) const { return block_at(address); }

  /// Whether an object lies where allocation has been since the last sweep.
  bool is_new(Ref object) const;
  /// Shows each block as an area, and the holes that allocation is in.
  void survey(Survey& survey, Area::Kind young = Area::Kind::general, Area::Kind old = Area::Kind::general) const;

  // Sizes.

  Range range() const { return range_; }
  /// All blocks above it are free.
  Range used_range() const { return {range_.begin, high_water_}; }
  size_t capacity() const { return capacity_; }
  unsigned block_shift() const { return block_shift_; }
  size_t block_bytes() const { return size_t{1} << block_shift_; }
  bool is_large(size_t bytes) const { return bytes > block_bytes() / 4; }

  /// The bytes that were alive at the last sweep or were handed to mutators since.
  size_t used_bytes() const { return used_bytes_.load(std::memory_order_relaxed); }
  /// The bytes that were alive at the last sweep.
  size_t live_bytes() const { return live_bytes_.load(std::memory_order_relaxed); }
  /// The bytes of all blocks that are not free.
  size_t occupied_bytes() const { return occupied_bytes_; }
  /// The bytes of the lines that the last sweep found in use.
  size_t line_bytes() const { return line_bytes_; }
  /// The bytes of the holes that allocation has not come to or has passed over. Not those of candidates.
  size_t unused_hole_bytes() const { return unused_hole_bytes_; }
  size_t candidate_hole_bytes() const { return candidate_hole_bytes_; }
  /// After an allocation has failed: the bytes of the holes that were of no use to it.
  size_t skipped_hole_bytes() const { return recycles_ ? unused_hole_bytes() : 0; }
  /// Of the capacity.
  size_t free_block_bytes() const { return capacity_ - std::min(occupied_bytes(), capacity_); }
  /// No block from here on has been used yet.
  Address untouched() const { return untouched_; }

 private:
  friend class CopyAllocator;

  Range next_own_hole(LocalAllocator& local);
  Range take_own_block(const LocalAllocator& local);
  Address allocate_shared(LocalAllocator& local, size_t bytes, size_t buffer_bytes);
  Range* find_room(size_t bytes);
  bool advance_to_hole(size_t bytes);
  Range take_for_mutator();
  void queue(Address begin);
  void note_if_roomy(Address begin);
  Range take_recyclable(Holes holes);
  Range take_from(std::vector<Address>& blocks, bool Block::* is_in);
  bool take_young_blocks(Range& cursor, size_t bytes);
  bool take_free_blocks(Range& cursor, size_t bytes, size_t limit, State state);
  void keep_for_large_objects(Range& run, Range before);
  Range next_hole(Range rest) const;

  void sweep_each(std::span<const Address> blocks, const LineSource& source);
  void record(Address begin, const BlockUse& use);
  void count_candidate(const Block& block, int change);
  void survey_holes(Survey& survey, Range rest) const;

  Block& block_at(Address address) const { return blocks_.as<Block>()[(address - range_.begin) >> block_shift_]; }
  Range block_from(Address begin) const { return {begin, begin + block_bytes()}; }
  size_t line_of(Address address) const { return (address - align_down(address, block_bytes())) / kLineBytes; }

  HeapContext& heap_;
  unsigned block_shift_;
  Range range_;
  size_t capacity_;
  Mapping blocks_;
  bool recycles_ = true;
  size_t young_limit_ = SIZE_MAX;

  std::mutex mutex_;
  PageAllocator free_blocks_;
  std::vector<Address> recyclable_;  ///< The lowest is last, and is taken first. Some may no longer be recyclable.
  /// Those of them that have become roomy since the last whole sweep, which come first. Else the same few blocks would
  /// be filled again as soon as they had one hole.
  std::vector<Address> roomy_;
  std::vector<Address> new_blocks_;
  Address high_water_;
  Address untouched_;

  // What threads with no block of their own allocate from, and all others when their own has no room.
  Range hole_;
  Range rest_;      ///< Of the block that `hole_` is in.
  Range overflow_;  ///< For medium objects that a hole is too short for.
  Range large_;
  std::unordered_map<const LocalAllocator*, size_t> shared_bytes_;  ///< What each thread has had of `hole_`.

  std::atomic<size_t> used_bytes_{0};
  std::atomic<size_t> live_bytes_{0};
  std::atomic<size_t> occupied_bytes_{0};
  std::atomic<size_t> line_bytes_{0};
  std::atomic<size_t> unused_hole_bytes_{0};
  size_t candidate_hole_bytes_ = 0;
  size_t young_bytes_ = 0;
  size_t candidates_ = 0;
};

}  // namespace gc
