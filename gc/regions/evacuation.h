#pragma once

#include "gc/generations/tenuring.h"
#include "gc/regions/pause_model.h"
#include "gc/regions/region_heap.h"
#include "gc/threads/workers.h"

namespace gc {

/// The regions that one pause collects.
struct CollectionSet {
  std::vector<Region*> young;
  std::vector<Region*> old;
  /// The first regions of humongous objects. These do not move, but are freed if the pause finds nothing that holds
  /// them.
  std::vector<Region*> humongous;
  unsigned tenuring_threshold = 0;
  size_t max_survivor_regions = 0;
};

struct Evacuated {
  PauseWork work;
  AgeTable ages{};
  size_t survivor_bytes = 0;
  size_t survivor_objects = 0;
  size_t old_bytes = 0;  ///< Copied to old regions.
  size_t reclaimed_humongous = 0;
  size_t failed_regions = 0;  ///< Those with objects that found no room. They are old now.
};

/// What a pause does with the objects of a region.
enum class Fate : uint8_t { stay, age_or_promote, move_to_old, stay_if_reached };

/// Copies the live objects out of a collection set, and frees its regions.
Evacuated evacuate(HeapContext& heap, RegionHeap& space, Workers& workers, const RegionTable<Fate>& fates,
                   const CollectionSet& set);

}  // namespace gc
