#include "gc/heap/mutator.h"

#include <cstring>
#include <utility>

#include "gc/check/crash_report.h"
#include "gc/heap/heap_state.h"

namespace gc {

Mutator::Mutator(Heap& heap)
    : barrier_(heap.barrier_kind()),
      regions_(heap.state_->collector->region_marker()),
      local_(heap.state_->use_buffers),
      stressed_(heap.state_->use_buffers),
      heap_(heap) {
  CrashReport::cover_this_thread();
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
  heap.stepper.keep_pace(*this, allocated_bytes() - std::exchange(paced_at_, allocated_bytes()));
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

void Mutator::store_out_of_line(Ref object, Ref& slot, Ref value) { store(object, slot, value); }

Ref Mutator::load_weak_slowly(Ref& slot) {
  Ref object = barrier_ == BarrierKind::generic ? heap_.state_->collector->read_weak(*this, slot) : load(slot);
  // It may not be in the snapshot. Incremental update needs no help: it looks at the roots again.
  if (logging_ == Logging::old_values) log(object);
  return object;
}

void Mutator::log(Ref object) {
  if (object == Ref::null) return;
  log_[logged_++] = object;
  if (logged_ < log_.size()) return;
  hand_in_log();
  heap_.state_->stepper.notify(*this);
}

void Mutator::log_each(std::span<Ref> slots) {
  for (Ref& slot : slots) log(load(slot));
}

void Mutator::hand_in_log() { heap_.state_->context.barrier_log.add({log_.data(), std::exchange(logged_, 0)}); }

void Mutator::report_safe() { heap_.state_->safepoint.report_safe(*this); }

void Mutator::park() { heap_.state_->safepoint.park(*this); }

}  // namespace gc
