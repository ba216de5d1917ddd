#pragma once

#include "gc/events/usage.h"
#include "gc/heap/context.h"
#include "gc/spaces/bump_space.h"

namespace gc {

struct YoungSizes {
  size_t eden = 0;
  size_t survivor = 0;  ///< Each of the two.

  size_t total() const { return eden + 2 * survivor; }
  bool operator==(const YoungSizes&) const = default;
};

/// Eden and two survivor spaces, at the top of the heap:
///
///     | old generation ...              | survivor | eden | room to grow | survivor |
///
/// Eden lies in the middle, so that it forms one range with whichever survivor space is in use.
class YoungGeneration {
 public:
  /// Its sizes follow HotSpot's rules. Unless one is given, it has `default_limit` at most.
  YoungGeneration(HeapContext& heap, size_t default_limit = SIZE_MAX);

  BumpSpace& eden() { return eden_; }
  const BumpSpace& eden() const { return eden_; }
  /// The empty survivor space, which the next young collection fills.
  BumpSpace& to_space() { return *to_; }

  Address begin() const { return reserved_.begin; }
  size_t capacity() const { return sizes_.total(); }
  size_t max_capacity() const { return reserved_.size(); }
  size_t used_bytes() const { return eden_.used().size() + from_->used().size(); }

  /// Eden and from-space.
  Range condemned() const;
  /// The used parts of all three spaces, in address order.
  std::array<Range, 3> used_ranges() const { return {low_.used(), eden_.used(), high_.used()}; }

  /// After a young collection: empties eden and from-space, and has the survivor spaces change roles.
  void flip();

  YoungSizes sizes() const { return sizes_; }
  /// By kNewRatio and kSurvivorRatio.
  YoungSizes sizes_beside(size_t old_capacity) const;
  /// The nearest sizes that its limits allow. A survivor space has at most a third, and eden the rest.
  YoungSizes nearest_to(YoungSizes wanted) const;
  /// A survivor space's usual share of the greatest capacity.
  size_t usual_max_survivor() const { return divide(max_capacity()).survivor; }

  /// While eden is empty. From-space does not move, so eden may be smaller than this until the next time.
  void resize(YoungSizes sizes);
  /// After a full collection that emptied it. Eden keeps room for `wanted_bytes`, which fit it as it was.
  void reset(YoungSizes sizes, size_t wanted_bytes);
  /// After a full collection that filled the old generation, and left `leftover_bytes` at begin(). Eden gets all the
  /// room that there is but for one survivor space, until the next reset.
  void reset_for_full_heap(size_t leftover_bytes);

  Usage eden_usage() const;
  Usage survivor_usage() const;
  Range allocation_around(Ref object) const;
  void survey(Survey& survey) const;

 private:
  YoungSizes divide(size_t capacity) const;
  size_t max_survivor_bytes() const;
  void empty_all();

  HeapContext& heap_;
  size_t alignment_;
  size_t new_ratio_;
  size_t survivor_ratio_;
  size_t min_capacity_;
  YoungSizes sizes_;
  Range reserved_;
  BumpSpace low_;
  BumpSpace eden_;
  BumpSpace high_;
  BumpSpace* from_ = &low_;
  BumpSpace* to_ = &high_;
};

}  // namespace gc
