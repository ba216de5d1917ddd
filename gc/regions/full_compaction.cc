#include "gc/regions/full_compaction.h"

namespace gc {
namespace {

std::vector<Range> used_ranges(Regions& regions) {
  std::vector<Range> ranges;
  for (Region& region : regions.committed()) {
    bool is_rest_of_humongous = region.kind == RegionKind::humongous && !region.starts_humongous();
    if (region.used_bytes() == 0 || is_rest_of_humongous) continue;
    ranges.push_back({region.begin(), regions.run_of(region).back().space.top()});
  }
  return ranges;
}

void record_starts(Range objects, const TypeTable& types, MarkBits starts) {
  TypeCache cache(types.entries());
  for (Address next = objects.begin; next < objects.end;) {
    Ref object = ref_at(next);
    starts.mark(object);
    next += cache.of(header_of(object)).size_of(object);
  }
}

}  // namespace

void compact_regions(HeapContext& heap, RegionHeap& space, Compactor& compactor, Workers& workers) {
  Regions& regions = space.regions;
  std::vector<Range> filled = compactor.collect_regions(used_ranges(regions), regions.region_bytes());
  for (Region& region : regions.committed()) {
    if (region.kind != RegionKind::free) space.make_free(region);
  }

  std::vector<Range> old;
  for (Range part : filled) {
    Region& region = regions.of(part.begin);
    if (regions.is_humongous(heap.types.size_of(ref_at(part.begin)))) {
      space.assign_humongous({&region, regions.regions_for(part.size())}, part.size());
      continue;
    }
    regions.set_kind(region, RegionKind::old);
    region.space.set_top(part.end);
    space.promotion_region = &region;
    old.push_back(part);
  }
  workers.for_each(old.size(), [&](size_t i) { record_starts(old[i], heap.types, MarkBits(space.starts)); });
  for (const Region& region : regions.committed()) heap.poison(region.space.unused());
}

}  // namespace gc
