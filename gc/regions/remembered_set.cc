#include "gc/regions/remembered_set.h"

#include <algorithm>
#include <iterator>

namespace gc {

void RememberedSet::add(Ref* chunk, uint32_t epoch, std::span<const SlotNumber> slots) {
  auto source = std::ranges::lower_bound(sources_, chunk, {}, &Source::chunk);
  if (source == sources_.end() || source->chunk != chunk) source = sources_.insert(source, {chunk, epoch, {}});
  size_ -= source->slots.size();
  if (source->epoch != epoch) *source = {chunk, epoch, {}};
  if (!std::ranges::includes(source->slots, slots)) {
    std::vector<SlotNumber> all;
    all.reserve(source->slots.size() + slots.size());
    std::ranges::set_union(source->slots, slots, std::back_inserter(all));
    source->slots = std::move(all);
  }
  size_ += source->slots.size();
}

bool RememberedSet::contains(Ref* chunk, uint32_t epoch, SlotNumber slot) const {
  auto source = std::ranges::lower_bound(sources_, chunk, {}, &Source::chunk);
  return source != sources_.end() && source->chunk == chunk && source->epoch == epoch &&
         std::ranges::binary_search(source->slots, slot);
}

}  // namespace gc
