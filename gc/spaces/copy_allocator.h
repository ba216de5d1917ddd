#pragma once

#include "gc/spaces/block_space.h"
#include "gc/spaces/bump_space.h"

namespace gc {

/// Finds room in a BlockSpace for the objects that one worker evacuates, in blocks that it has to itself. The hole that
/// it is filling is the caller's, so that it can stay in registers.
class CopyAllocator {
 public:
  using Holes = BlockSpace::Holes;

  /// Where copies may go.
  struct Room {
    size_t limit = SIZE_MAX;                     ///< On the space's occupied bytes.
    Holes holes = Holes::none;                   ///< Which are used before any free block.
    Range avoided{};                             ///< Free blocks that are to stay so.
    std::function<void(Range block)> prepare{};  ///< Is told of each block before copies go there.
  };

  CopyAllocator(BlockSpace& space, Room room) : space_(space), room_(std::move(room)) {}

  /// Room for an object, from `free` if it fits, or null if there is none. `free` starts out empty.
  [[gnu::always_inline]] Address allocate(Range& free, size_t bytes) {
    if (bytes <= free.size()) [[likely]]
      return bump(free, bytes);
    if (bytes >= too_large_) return nullptr;
    Range refilled = free;
    Address place = refill(refilled, bytes);
    free = refilled;
    return place;
  }

  /// Gives up what is left of `free`. Returns all the memory that it has filled.
  std::span<const Range> retire(Range& free);

 private:
  Address refill(Range& free, size_t bytes);
  Address allocate_apart(Range& cursor, size_t bytes);
  Range next_room();
  bool find_long_hole(Range& cursor, size_t bytes);
  Range next_hole(Range& rest);
  Range take_recyclable();
  bool take_free_blocks(Range& cursor, size_t bytes);

  BlockSpace& space_;
  Room room_;
  Address filled_from_ = nullptr;  ///< Where the caller's hole began.
  Range rest_;                     ///< Of the block that it is in.
  Range overflow_;
  Range overflow_rest_;  ///< Of the recyclable block that `overflow_` is in, once no block is free.
  Range large_;
  size_t too_large_ = SIZE_MAX;  ///< The least that has found no room.
  std::vector<Range> filled_;
};

}  // namespace gc
