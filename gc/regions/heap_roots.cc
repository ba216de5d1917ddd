#include "gc/regions/heap_roots.h"

namespace gc {

void HeapRoots::merge(const CollectionSet& set) {
  constexpr size_t kNoChunk = SIZE_MAX;
  const Regions& regions = space_.regions;
  size_t chunk_bytes = space_.remembered.chunk_bytes();
  std::vector<Region*> targets = set.old;
  targets.insert(targets.end(), set.humongous.begin(), set.humongous.end());
  with_unrefined_ = !targets.empty();

  std::vector<size_t> first_chunks(regions.capacity());
  for (const Region* region : targets) first_chunks[regions.index_of(*region)] = kNoChunk;
  for (const Region& region : regions.committed()) {
    size_t& first_chunk = first_chunks[regions.index_of(region)];
    if (first_chunk == kNoChunk || !region.is_old_or_humongous()) continue;
    first_chunk = chunks_.size();
    Range used = region.space.used();
    for (Address begin = used.begin; begin < used.end; begin += chunk_bytes) {
      chunks_.push_back({{begin, std::min(begin + chunk_bytes, used.end)}});
    }
  }

  for (const Region* target : targets) {
    for (const RememberedSet::Source& source : target->remembered.sources()) {
      const Region& region = regions.of(source.chunk);
      // A source in the collection set is traced if it is alive.
      if (region.epoch != source.epoch || first_chunks[regions.index_of(region)] == kNoChunk) continue;
      size_t offset = reinterpret_cast<Address>(source.chunk) - region.begin();
      Chunk& chunk = chunks_[first_chunks[regions.index_of(region)] + offset / chunk_bytes];
      entries_.push_back({&source, RefRange(target->space.range()), chunk.entries});
      chunk.entries = entries_.size() - 1;
    }
  }
}

}  // namespace gc
