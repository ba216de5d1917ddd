#pragma once

#include "gc/regions/region_heap.h"

namespace gc {

/// Concurrent refinement: passes over the old regions' dirty cards, which enter their slots in the remembered sets.
class Refinement {
 public:
  explicit Refinement(RegionHeap& space) : space_(space) {}

  /// Has another pass made, if any region is tracked. Any thread may call these two.
  void request() { is_requested_ = space_.remembered.tracks_any(); }
  bool has_work() const { return is_requested_ || next_ != kNoPass; }

  void step(Budget& budget);

  size_t refined_cards() const { return refined_cards_; }

 private:
  static constexpr size_t kNoPass = SIZE_MAX;

  RegionHeap& space_;
  std::atomic<bool> is_requested_{false};
  std::atomic<size_t> next_{kNoPass};  ///< How far the pass has got, in bytes from the start of the heap.
  size_t refined_cards_ = 0;
};

}  // namespace gc
