#include "gc/regions/heap_roots.h"

namespace gc {

void HeapRoots::merge(const CollectionSet& set) {
  const Regions& regions = space_.regions;
  std::vector<Region*> targets = set.old;
  targets.insert(targets.end(), set.humongous.begin(), set.humongous.end());
  with_unrefined_ = !targets.empty();
  std::vector<bool> is_target(regions.capacity());
  for (const Region* region : targets) is_target[regions.index_of(*region)] = true;

  size_t chunk_bytes = space_.remembered.chunk_bytes();
  std::vector<uint32_t> tasks(regions.capacity() * regions.region_bytes() / chunk_bytes, kNoEntry);
  auto find_or_add = [&](Address begin) -> Chunk* {
    const Region& region = regions.of(begin);
    // A source in the collection set is traced if it is alive.
    if (!region.is_old_or_humongous() || is_target[regions.index_of(region)]) return nullptr;
    if (begin >= region.space.top()) return nullptr;
    uint32_t& task = tasks[(begin - regions[0].begin()) / chunk_bytes];
    if (task == kNoEntry) {
      task = chunks_.size();
      chunks_.push_back({{begin, std::min(begin + chunk_bytes, region.space.top())}});
    }
    return &chunks_[task];
  };

  for (Range group : space_.remembered.take_dirty_groups(with_unrefined_)) {
    for (Address chunk = group.begin; chunk < group.end; chunk += chunk_bytes) find_or_add(chunk);
  }
  for (const Region* target : targets) {
    for (const RememberedSet::Source& source : target->remembered.sources()) {
      if (regions.of(source.chunk).epoch != source.epoch) continue;
      Chunk* chunk = find_or_add(reinterpret_cast<Address>(source.chunk));
      if (chunk == nullptr) continue;
      entries_.push_back({&source, RefRange(target->space.range()), chunk->entries});
      chunk->entries = entries_.size() - 1;
    }
  }
}

}  // namespace gc
