#pragma once

#include "gc/heap/context.h"
#include "gc/heap/usage.h"
#include "gc/spaces/bump_space.h"

namespace gc {

/// Eden and two survivor spaces, at the top of the heap:
///
///     | old generation ...              | survivor | eden | survivor |
///
/// Eden lies in the middle, so that it forms one range with whichever survivor space is in use.
class YoungGeneration {
 public:
  /// Its sizes follow HotSpot's rules.
  explicit YoungGeneration(HeapContext& heap);

  BumpSpace& eden() { return eden_; }
  const BumpSpace& eden() const { return eden_; }
  /// The empty survivor space, which the next young collection fills.
  BumpSpace& to_space() { return *to_; }

  Address begin() const { return reserved_.begin; }
  size_t capacity() const { return capacity_; }
  size_t max_capacity() const { return reserved_.size(); }
  size_t used_bytes() const { return eden_.used().size() + from_->used().size(); }

  /// Eden and from-space.
  Range condemned() const;
  /// The used parts of all three spaces, in address order.
  std::array<Range, 3> used_ranges() const { return {low_.used(), eden_.used(), high_.used()}; }

  /// After a young collection: empties eden and from-space, and has the survivor spaces change roles.
  void flip();

  /// After a full collection, which left `leftover_bytes` at begin(): sizes the generation to match the old one.
  /// If that is full, eden instead gets all the room that there is but for one survivor space, until the next reset.
  void reset(size_t old_capacity, size_t leftover_bytes, bool old_is_full);

  Pool eden_pool() const;
  Pool survivor_pool() const;
  Range allocation_around(Ref object) const;

 private:
  size_t survivor_bytes(size_t capacity) const;
  size_t eden_bytes(size_t capacity) const { return capacity - 2 * survivor_bytes(capacity); }

  HeapContext& heap_;
  size_t alignment_;
  size_t new_ratio_;
  size_t survivor_ratio_;
  size_t min_capacity_;
  size_t capacity_;
  Range reserved_;
  BumpSpace low_;
  BumpSpace eden_;
  BumpSpace high_;
  BumpSpace* from_ = &low_;
  BumpSpace* to_ = &high_;
};

}  // namespace gc
