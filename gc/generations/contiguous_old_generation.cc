#include "gc/generations/contiguous_old_generation.h"

namespace gc {

ContiguousOldGeneration::ContiguousOldGeneration(HeapContext& heap, Address young, size_t initial_bytes)
    : OldGeneration(heap, young),
      sizing_(heap, std::clamp(initial_bytes, kPageBytes, reserved_.size()), reserved_.size()),
      space_({reserved_.begin, reserved_.begin + sizing_.initial()}) {}

Address ContiguousOldGeneration::allocate(size_t bytes) {
  Address object = space_.allocate(bytes);
  if (object != nullptr) starts().record(object, bytes);
  return object;
}

void ContiguousOldGeneration::scan_cards(std::span<const uint32_t> cards, YoungEvacuator& evacuator) const {
  CardTable::scan_cards(cards, space_.top(), starts(), heap_.types.entries(), evacuator);
}

bool ContiguousOldGeneration::finish_promotion() {
  bool grows = promotion_room_.top() > space_.range().end;
  refill_to(promotion_room_.top());
  if (grows) heap_.journal.explain("The old generation had to grow: a full collection decides its size");
  return !grows;
}

void ContiguousOldGeneration::refill_to(Address top) {
  if (top > space_.range().end) space_.resize(align_up(top, kPageBytes) - reserved_.begin);
  space_.set_top(top);
}

void ContiguousOldGeneration::resize(size_t wanted_bytes) {
  space_.resize(sizing_.next_capacity(space_.capacity(), space_.used().size(), wanted_bytes));
}

}  // namespace gc
