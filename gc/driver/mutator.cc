// A mutator's life, and its allocation's slow path.

#include "gc/heap/mutator.h"

#include <cstring>
#include <utility>

#include "gc/base/thread_stacks.h"
#include "gc/driver/heap_state.h"

namespace gc {

Mutator::Mutator(Heap& heap) : local_(heap.state().use_buffers), heap_(heap), stressed_(heap.state().use_buffers) {
  protect_this_thread();
  heap.state().mutators.join(*this);
}

Mutator::~Mutator() { heap_.state().mutators.leave(*this); }

Ref Mutator::allocate_slowly(TypeId type, size_t bytes) {
  constexpr size_t kReportEveryBytes = 16 << 10;
  Heap::State& heap = heap_.state();
  poll();
  LocalAllocator& local = heap.policy.is_stressed() ? stressed_ : local_;
  if (allocated_bytes() + bytes >= reported_at_ + kReportEveryBytes) {
    size_t fresh_bytes = allocated_bytes() - std::exchange(reported_at_, allocated_bytes());
    heap.context.pretoucher.keep_pace(fresh_bytes);
    heap.publisher.progress(fresh_bytes);
  }
  heap.cycles.keep_pace(*this, allocated_bytes() - std::exchange(paced_at_, allocated_bytes()));
  if (heap.policy.is_stressed()) {
    heap.policy.count_stressed_allocation(*this);
    Ref object = local.take(bytes, [type](Address memory) { return make_object(memory, type); });
    if (object != Ref::null) return object;
  }
  Allocation allocation = heap.policy.allocate(*this, local, bytes);
  hit_overhead_limit_ = allocation.hit_overhead_limit;
  if (allocation.memory == nullptr) return Ref::null;
  local.count(bytes);
  std::memset(allocation.memory, 0, bytes);
  return make_object(allocation.memory, type);
}

bool Mutator::pin(Ref object) {
  Pinning* pinning = heap_.state().pinning;
  if (pinning != nullptr) pinning->pin(object);
  return pinning != nullptr;
}

void Mutator::unpin(Ref object) {
  if (Pinning* pinning = heap_.state().pinning) pinning->unpin(object);
}

void Mutator::report_safe() { heap_.state().safepoint.report_safe(*this); }

void Mutator::park() { heap_.state().safepoint.park(*this); }

}  // namespace gc
