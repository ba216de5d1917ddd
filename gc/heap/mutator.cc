#include "gc/heap/mutator.h"

#include <cstring>

#include "gc/heap/heap_state.h"

namespace gc {

Mutator::Mutator(Heap& heap)
    : barrier_(heap.barrier_kind()),
      cards_(heap.state_->collector->card_marker()),
      local_(heap.state_->use_buffers),
      stressed_(heap.state_->use_buffers),
      heap_(heap) {
  heap.state_->safepoint.join(*this);
}

Mutator::~Mutator() { heap_.state_->safepoint.leave(*this); }

Ref Mutator::allocate_slowly(TypeId type, size_t bytes) {
  constexpr size_t kPrepareEveryBytes = 256 << 10;
  Heap::State& heap = *heap_.state_;
  LocalAllocator& local = heap.policy.is_stressed() ? stressed_ : local_;
  if (allocated_bytes() >= prepared_at_ + kPrepareEveryBytes) {
    prepared_at_ = allocated_bytes();
    if (std::unique_lock alone(heap.preparing, std::try_to_lock); alone) heap.collector->prepare();
  }
  if (heap.policy.is_stressed()) {
    heap.policy.count_stressed_allocation(*this);
    Ref object = local.take(bytes, [type](Address memory) { return make_object(memory, type); });
    if (object != Ref::null) return object;
  }
  Address memory = heap.policy.allocate(*this, local, bytes);
  if (memory == nullptr) return Ref::null;
  local.count(bytes);
  std::memset(memory, 0, bytes);
  return make_object(memory, type);
}

void Mutator::generic_before_write(Ref object, std::span<Ref> slots) {
  heap_.state_->collector->before_write(*this, object, slots);
}

void Mutator::generic_after_write(Ref object, std::span<Ref> slots) {
  heap_.state_->collector->after_write(*this, object, slots);
}

Ref Mutator::generic_load_weak(Ref& slot) { return heap_.state_->collector->read_weak(*this, slot); }

void Mutator::report_safe() { heap_.state_->safepoint.report_safe(); }

void Mutator::park() { heap_.state_->safepoint.park(*this); }

}  // namespace gc
