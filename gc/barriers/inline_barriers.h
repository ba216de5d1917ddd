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

/// Costs one test until marking starts.
struct LoggingBarrier {
  static void store(Mutator& mutator, Ref object, Ref& slot, Ref value) {
    if (mutator.is_logging()) [[unlikely]]
      return mutator.store_out_of_line(object, slot, value);
    store_raw(slot, value);
  }
};

struct RegionBarrier {
  static void store(Mutator& mutator, Ref object, Ref& slot, Ref value) {
    if (mutator.is_logging()) [[unlikely]]
      return mutator.store_out_of_line(object, slot, value);
    store_raw(slot, value);
    mutator.regions().record(slot, value);
  }
};

/// Serves any collector.
struct GenericBarrier {
  static void store(Mutator& mutator, Ref object, Ref& slot, Ref value) {
    mutator.store_out_of_line(object, slot, value);
  }
};

/// Calls `use` with the barrier of that kind, so that a host picks its code once and not at each store.
template <class Use>
auto with_barrier(BarrierKind kind, Use use) {
  switch (kind) {
    case BarrierKind::none:
      return use(NoBarrier{});
    case BarrierKind::card:
      return use(CardBarrier{});
    case BarrierKind::logging:
      return use(LoggingBarrier{});
    case BarrierKind::region:
      return use(RegionBarrier{});
    default:
      return use(GenericBarrier{});
  }
}

}  // namespace gc
