#pragma once

#include "gc/heap/stepper.h"

namespace gc {

/// Decides when to collect, how hard, and when to give up.
class CollectionPolicy {
 public:
  CollectionPolicy(HeapContext& heap, Collector& collector, Safepoint& safepoint, Pauses& pauses, Stepper& stepper);

  /// Memory for an object, after as many collections as it takes, or null.
  Address allocate(Mutator& mutator, LocalAllocator& local, size_t bytes);

  void collect_on_request(Mutator& mutator, std::string_view cause, Scope scope);

  /// Collects the young generation if the collector has one and finds that wise, and otherwise the whole heap.
  void collect_some(Mutator& mutator, std::string_view cause);

  bool is_stressed() const { return stress_interval_ != 0; }
  void count_stressed_allocation(Mutator& mutator);

 private:
  struct Attempt {
    Address memory = nullptr;
    bool awaits_finalization = false;  ///< It failed, but finalizers may yet let go of enough.
  };

  Attempt collect_for(Mutator& mutator, LocalAllocator& local, size_t bytes);
  /// Returns false if the collector has no cycles.
  bool run_cycle(Mutator& mutator, std::string_view cause);
  Address collect_and_allocate(Mutator& mutator, size_t bytes);
  /// Returns false if the whole heap must be collected.
  bool collect_young(Mutator& mutator, std::string_view cause);
  void collect_whole(Mutator& mutator, std::string_view cause, Scope scope, size_t wanted_bytes);
  /// Whether the last collection freed under 1% of a heap that cannot grow.
  bool was_futile(size_t used_before) const;

  HeapContext& heap_;
  Collector& collector_;
  Safepoint& safepoint_;
  Pauses& pauses_;
  Stepper& stepper_;
  size_t stress_interval_;
  std::atomic<size_t> stressed_allocations_{0};
  bool limits_overhead_;
  unsigned futile_collections_ = 0;  ///< In a row.
};

}  // namespace gc
