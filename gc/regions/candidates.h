#pragma once

#include "gc/regions/pause_model.h"
#include "gc/regions/region_heap.h"

namespace gc {

/// The old regions that the last marking found worth evacuating, with the most garbage for its cost first.
/// Only these have remembered sets.
class Candidates {
 public:
  Candidates(HeapContext& heap, RegionHeap& space);

  /// In Remark: picks them by their live bytes, and starts tracking them.
  void select();
  /// In Cleanup, when their sets are complete and so their cost is known.
  void rank();
  /// Forgets them, for a full collection.
  void clear() { regions_.clear(); }

  /// Whether mixed pauses can take any. Any thread may ask.
  bool are_ready() const { return is_ranked_ && !regions_.empty(); }
  std::span<Region* const> best_first() const { return regions_; }
  /// How many a mixed pause must take for all to be gone in kMixedCountTarget pauses.
  size_t share() const { return std::min(share_, regions_.size()); }
  void remove_best(size_t count) { regions_.erase(regions_.begin(), regions_.begin() + count); }

  static double cost_of(const Region& region);
  size_t gain_of(const Region& region) const { return space_.regions.region_bytes() - region.live_bytes(); }

 private:
  void sort();

  HeapContext& heap_;
  RegionHeap& space_;
  std::vector<Region*> regions_;
  size_t share_ = 0;
  bool is_ranked_ = false;
};

}  // namespace gc
