#include "gc/generations/old_generation.h"

namespace gc {

OldGeneration::OldGeneration(HeapContext& heap, Address young, size_t initial_bytes)
    : reserved_{heap.range().begin, young},
      sizing_(heap, std::clamp(initial_bytes, kPageBytes, reserved_.size()), reserved_.size()),
      space_({reserved_.begin, reserved_.begin + sizing_.initial()}),
      cards_(heap.range(), young, heap.table_bytes),
      starts_(reserved_, heap.table_bytes) {}

Address OldGeneration::allocate(size_t bytes) {
  std::scoped_lock in_address_order(mutex_);
  Address object = space_.allocate(bytes);
  if (object != nullptr) starts().record(object, bytes);
  return object;
}

bool OldGeneration::fill_to(Address top) {
  bool grows = top > space_.range().end;
  if (grows) space_.resize(align_up(top, kPageBytes) - reserved_.begin);
  space_.set_top(top);
  return grows;
}

void OldGeneration::resize(size_t wanted_bytes) {
  space_.resize(sizing_.next_capacity(space_.capacity(), space_.used().size(), wanted_bytes));
}

void OldGeneration::populate(size_t bytes, bool huge_pages) {
  Range fresh = space_.populate(bytes, huge_pages);
  if (fresh.empty()) return;
  cards_.populate(fresh);
  starts_.populate(fresh);
}

}  // namespace gc
