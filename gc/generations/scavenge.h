#pragma once

#include "gc/generations/old_generation.h"
#include "gc/generations/young_generation.h"
#include "gc/threads/workers.h"

namespace gc {

/// What a young collection found.
struct Survivors {
  AgeTable ages{};  ///< Of those that stayed young.
  size_t young_bytes = 0;
  size_t promoted_bytes = 0;
  bool overflowed = false;  ///< Some were promoted only because the survivor space was full.
  bool stranded = false;    ///< Some found no room at all, and are still where they were.
};

/// Copies all that is alive in eden and from-space: to to-space if it is younger than `threshold` and fits, and
/// otherwise to the old generation.
Survivors scavenge(HeapContext& heap, Workers& workers, YoungGeneration& young, OldGeneration& old, unsigned threshold);

}  // namespace gc
