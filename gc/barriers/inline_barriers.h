#pragma once

#include "gc/heap/mutator.h"

// The reference stores that a host may compile into its hot paths. Each does what Mutator::store does, without the
// call.

namespace gc {

struct NoBarrier {
  static void store(Mutator& /*mutator*/, Ref /*object*/, Ref& slot, Ref value) { store_raw(slot, value); }
};

struct CardBarrier {
  static void store(Mutator& mutator, Ref /*object*/, Ref& slot, Ref value) {
    store_raw(slot, value);
    mutator.cards().record(slot, value);
  }
};

/// Serves any collector.
struct GenericBarrier {
  static void store(Mutator& mutator, Ref object, Ref& slot, Ref value) { mutator.store(object, slot, value); }
};

/// Calls `use` with the barrier of that kind, so that a host picks its code once and not at each store.
template <class Use>
auto with_barrier(BarrierKind kind, Use use) {
  switch (kind) {
    case BarrierKind::none:
      return use(NoBarrier{});
    case BarrierKind::card:
      return use(CardBarrier{});
    default:
      return use(GenericBarrier{});
  }
}

}  // namespace gc
