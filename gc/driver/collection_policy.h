#pragma once

#include "gc/driver/concurrent_driver.h"

namespace gc {

struct Allocation {
  Address memory = nullptr;
  // Why there is none:
  bool hit_overhead_limit = false;
  bool awaits_finalization = false;  ///< Finalizers may yet let go of enough.
};

/// Decides when to collect, how hard, and when to give up.
class CollectionPolicy {
 public:
  CollectionPolicy(Host& host, HeapContext& heap, Collector& collector, ReferenceProcessor& references, PauseLock& lock,
                   WorldStop& world, Pauses& pauses, ConcurrentDriver& cycles);

  /// Memory for an object, after as many collections as it takes.
  Allocation allocate(Mutator& mutator, LocalAllocator& local, size_t bytes);

  void collect_on_request(Mutator& mutator, const Cause& cause, Scope scope);

  /// Collects the young generation if the collector has one and finds that wise, and otherwise the whole heap.
  void collect_some(Mutator& mutator, const Cause& cause);

  bool is_stressed() const { return stress_interval_ != 0; }
  void count_stressed_allocation(Mutator& mutator);

 private:
  Allocation collect_for(Mutator& mutator, LocalAllocator& local, size_t bytes);
  /// Returns false if the collector has no cycles.
  bool run_cycle(Mutator& mutator, const Cause& cause);
  Allocation collect_and_allocate(Mutator& mutator, size_t bytes);
  /// Returns false if the whole heap must be collected.
  bool collect_young(Mutator& mutator, const Cause& cause);
  void collect_whole(Mutator& mutator, const Cause& cause, Scope scope, size_t wanted_bytes);
  /// Whether the last collection freed under 1% of a heap that cannot grow.
  bool was_futile(size_t used_before) const;
  /// Whether under 2% of the heap is free, which is HotSpot's GCHeapFreeLimit.
  bool is_nearly_full() const;

  Host& host_;
  HeapContext& heap_;
  Collector& collector_;
  ReferenceProcessor& references_;
  PauseLock& lock_;
  WorldStop& world_;
  Pauses& pauses_;
  ConcurrentDriver& cycles_;
  bool collects_;
  PauseKind young_kind_;
  size_t stress_interval_;
  std::atomic<size_t> stressed_allocations_{0};
  bool limits_overhead_;
  unsigned futile_collections_ = 0;  ///< In a row.
  /// The program lives from one futile collection to the next, so a failure is put down to the overhead.
  bool thrashes_ = false;
};

}  // namespace gc
