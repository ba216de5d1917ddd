#pragma once

#include "gc/heap/mutator.h"

namespace gc {

/// Mutator::load and Mutator::store for one kind of barrier, with no test of the kind. A host compiles its hot code
/// once for each, and picks one with with_barrier().
template <BarrierKind kKind>
struct InlineBarrier {
  static constexpr bool kChecksLoads = kKind == BarrierKind::load || kKind == BarrierKind::combined;
  /// One whose load() is the same. Most kinds have the plain one, and can share code that only loads.
  using ForLoads = InlineBarrier<kChecksLoads ? kKind : BarrierKind::none>;

  [[gnu::always_inline]] static Ref load(Mutator& mutator, const Slot& slot) {
    if constexpr (!kChecksLoads) return Mutator::load_unchecked(slot);
    Ref value = mutator.load(slot);
    if (kKind == BarrierKind::combined && mutator.extra_kind_ == BarrierKind::load &&
        mutator.extra_.load_check.applies_to(value)) {
      return mutator.load_slowly(slot, value);
    }
    return value;
  }

  [[gnu::always_inline]] static void store(Mutator& mutator, Ref object, Slot& slot, Ref value) {
    if constexpr (kKind == BarrierKind::combined) return mutator.store(object, slot, value);
    mutator.store_as(kKind, BarrierKind::none, object, slot, value);
  }
};

using NoBarrier = InlineBarrier<BarrierKind::none>;

/// Calls `use` with the InlineBarrier for Heap::barrier_kind().
template <BarrierKind kFirst = BarrierKind::none, class Use>
auto with_barrier(BarrierKind kind, Use use) {
  if constexpr (kFirst != BarrierKind::combined) {
    if (kind != kFirst) return with_barrier<static_cast<BarrierKind>(static_cast<int>(kFirst) + 1)>(kind, use);
  }
  return use(InlineBarrier<kFirst>{});
}

}  // namespace gc
