#include "gc/barriers/extra_barrier.h"

#include "gc/config/common_options.h"

namespace gc {

ExtraBarrier::ExtraBarrier(HeapContext& heap) : kind_(static_cast<BarrierKind>(heap.settings.integer(kExtraBarrier))) {
  static_assert(kExtraBarrierNames.size() == static_cast<size_t>(BarrierKind::generic) + 1);
  constexpr unsigned kRegionShift = 17;  // 1 MB, in words.
  Range range = heap.range();
  if (kind_ == BarrierKind::card || kind_ == BarrierKind::region) {
    uint8_t* cards = cards_.emplace(range, heap.tables, "extra cards").by_block();
    paths_.cards = {cards, ref_at(range.begin)};
    cards_for_.resize((static_cast<size_t>(ref_at(range.end)) >> kRegionShift) + 1, cards);
    cards_for_[0] = nullptr;
    paths_.regions = {cards_for_.data(), kRegionShift};
  }
  if (kind_ == BarrierKind::field_log || kind_ == BarrierKind::object_log) {
    paths_.log_bits = log_.emplace(range, heap.tables).bits();
    // Pages that were never written are all one page, which would always be in the cache.
    populate(log_->memory_of(range));
  }
}

}  // namespace gc
