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
  constexpr size_t kReportEveryBytes = 16 << 10;
  Heap::State& heap = *heap_.state_;
  LocalAllocator& local = heap.policy.is_stressed() ? stressed_ : local_;
  if (allocated_bytes() + bytes >= reported_at_ + kReportEveryBytes) {
    heap.context.pretoucher.keep_pace(allocated_bytes() - std::exchange(reported_at_, allocated_bytes()));
    heap.pauses.publish_progress();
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

[[gnu::always_inline]] inline void Mutator::as_barrier(size_t slots, auto work) {
  constexpr size_t kManySlots = 1024;
  Chores& chores = heap_.state_->context.journal.chores;
  if (slots >= kManySlots) return chores.time(Chore::barrier, work);
  chores.sample<509>(Chore::barrier, slow_barriers_, work);
}

void Mutator::before_write_slowly(Ref object, std::span<Ref> slots) {
  as_barrier(slots.size(), [&] {
    if (logging_ == Logging::old_values) log_each(slots);
    if (barrier_ == BarrierKind::generic) heap_.state_->collector->before_write(*this, object, slots);
  });
}

void Mutator::after_write_slowly(Ref object, std::span<Ref> slots) {
  as_barrier(slots.size(), [&] {
    if (logging_ == Logging::new_values) log_each(slots);
    if (logging_ == Logging::holders) log(object);
    if (barrier_ == BarrierKind::generic) heap_.state_->collector->after_write(*this, object, slots);
  });
}

void Mutator::store_out_of_line(Ref object, Ref& slot, Ref value) { store(object, slot, value); }

Ref Mutator::load_weak_slowly(Ref& slot) {
  Ref object = Ref::null;
  as_barrier(1, [&] {
    object = barrier_ == BarrierKind::generic ? heap_.state_->collector->read_weak(*this, slot) : load(slot);
    // It may not be in the snapshot. Incremental update needs no help: it looks at the roots again.
    if (logging_ == Logging::old_values) log(object);
  });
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
