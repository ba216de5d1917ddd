#include "gc/regions/refinement.h"

namespace gc {

void Refinement::step(Budget& budget) {
  Regions& regions = space_.regions;
  if (next_ == kNoPass) {
    next_ = 0;
    is_requested_ = false;
  }
  while (!budget.is_spent()) {
    if (next_ >= regions.capacity() * regions.region_bytes()) {
      next_ = kNoPass;
      return;
    }
    Address chunk = regions[0].begin() + next_;
    if (regions.of(chunk).is_old_or_humongous()) refined_cards_ += space_.remembered.refine(chunk, budget);
    next_ += space_.remembered.chunk_bytes();
  }
}

}  // namespace gc
