#include "gc/driver/mutator_set.h"

namespace gc {

MutatorSet::MutatorSet(HeapContext& heap, Collector& collector, Safepoint& safepoint)
    : collector_(collector), safepoint_(safepoint), kind_(collector.barrier_kind()), extra_(heap) {
  renew_barriers();
}

BarrierKind MutatorSet::barrier_kind() const {
  if (extra_stands_in()) return extra_.kind();
  return extra_.kind() == BarrierKind::none ? kind_ : BarrierKind::combined;
}

void MutatorSet::join(Mutator& mutator) {
  mutator.slow_paths_ = collector_.new_slow_paths(mutator);
  mutator.kind_ = extra_stands_in() ? extra_.kind() : kind_;
  mutator.extra_kind_ = extra_stands_in() ? BarrierKind::none : extra_.kind();
  mutator.extra_ = extra_.fast_paths();
  std::scoped_lock lock(mutex_);
  mutator.own_ = paths_;
  safepoint_.join(mutator);
}

void MutatorSet::leave(Mutator& mutator) {
  std::scoped_lock lock(mutex_);
  // Only then is no handshake using its slow paths.
  safepoint_.leave(mutator);
  mutator.slow_paths_->flush();
  allocated_by_departed_ += mutator.allocated_bytes();
}

void MutatorSet::retire_buffers() {
  std::scoped_lock lock(mutex_);
  safepoint_.for_each([](Mutator& mutator) {
    mutator.local_.retire();
    mutator.stressed_.retire();
  });
}

void MutatorSet::flush_barriers() {
  std::scoped_lock lock(mutex_);
  safepoint_.for_each([](Mutator& mutator) { mutator.slow_paths_->flush(); });
}

void MutatorSet::renew_barriers() {
  std::scoped_lock lock(mutex_);
  paths_ = extra_stands_in() ? extra_.fast_paths() : collector_.fast_paths();
  safepoint_.for_each([this](Mutator& mutator) { mutator.own_ = paths_; });
}

size_t MutatorSet::allocated_bytes() {
  std::scoped_lock lock(mutex_);
  size_t bytes = allocated_by_departed_;
  safepoint_.for_each([&](const Mutator& mutator) { bytes += mutator.allocated_bytes(); });
  return bytes;
}

}  // namespace gc
