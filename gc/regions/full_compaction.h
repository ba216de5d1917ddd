#pragma once

#include "gc/regions/region_heap.h"
#include "gc/tracing/compactor.h"

namespace gc {

inline constexpr Compactor::PhaseNames kRegionCompactionPhases = {"Phase 1: Mark live objects",
                                                                  "Phase 2: Prepare for compaction",
                                                                  "Phase 3: Adjust pointers", "Phase 4: Compact heap"};

/// Slides all live objects to the bottom of the heap. Afterwards no region is young or tracked.
void compact_regions(HeapContext& heap, RegionHeap& space, Compactor& compactor, Workers& workers);

}  // namespace gc
