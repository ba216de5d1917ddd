#include "gc/regions/candidates.h"

#include <fmt/core.h>

#include "gc/regions/options.h"

namespace gc {

Candidates::Candidates(HeapContext& heap, RegionHeap& space) : heap_(heap), space_(space) {}

double Candidates::cost_of(const Region& region) {
  return PauseWork{.objects = region.objects, .bytes = region.live_bytes(), .slots = region.remembered.size()}.cost();
}

void Candidates::sort() {
  std::ranges::sort(regions_, {}, [this](Region* region) { return cost_of(*region) / gain_of(*region); });
}

void Candidates::select() {
  Regions& regions = space_.regions;
  size_t live_percent = heap_.settings.integer(kMixedLivePercent);
  for (Region& region : regions.committed()) {
    if (region.kind != RegionKind::old || &region == space_.promotion_region) continue;
    region.objects = 0;
    if (region.live_bytes() * 100 < regions.region_bytes() * live_percent) regions_.push_back(&region);
  }
  sort();

  // The costliest are left alone, as long as their garbage is little beside the heap and beside its free part.
  size_t selected = regions_.size();
  size_t waste = std::min(regions.capacity() * heap_.settings.integer(kWastePercent), regions.available() * 100 / 2) *
                 regions.region_bytes() / 100;
  for (; !regions_.empty() && gain_of(*regions_.back()) <= waste; regions_.pop_back()) {
    waste -= gain_of(*regions_.back());
  }
  for (Region* region : regions_) space_.remembered.track(*region, Tracking::rebuilding);
  is_ranked_ = false;
  heap_.journal.explain(fmt::format("{} old regions are under {}% live; {} of them are worth evacuating", selected,
                                    live_percent, regions_.size()));
}

void Candidates::rank() {
  sort();
  size_t pauses = heap_.settings.integer(kMixedCountTarget);
  share_ = (regions_.size() + pauses - 1) / pauses;
  is_ranked_ = true;
}

}  // namespace gc
