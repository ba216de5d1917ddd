#pragma once

#include "gc/heap/collection_policy.h"
#include "gc/heap/heap.h"

namespace gc {

/// The parts behind Heap and Mutator, which hosts do not see.
struct Heap::State {
  State(Host& host, const Settings& settings);

  HeapContext context;
  std::unique_ptr<Collector> collector;
  Safepoint safepoint;
  Pauses pauses;
  Stepper stepper;
  CollectionPolicy policy;
  std::shared_ptr<Log> log;
  bool use_buffers;
};

}  // namespace gc
