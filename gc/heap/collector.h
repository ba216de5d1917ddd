#pragma once

#include "gc/config/registry.h"
#include "gc/heap/barriers.h"
#include "gc/heap/context.h"
#include "gc/heap/inspection.h"
#include "gc/heap/local_allocator.h"
#include "gc/heap/young_collection.h"

namespace gc {

/// A collection algorithm. The heap stops the mutators around it, times and logs it, and decides when memory has run
/// out. A simple collector writes these four functions.
///
/// For more, it overrides those of YoungCollection, Barriers or Inspection, or also derives from ConcurrentCollection
/// or Pinning. Each has a header of its own in this folder.
class Collector : public YoungCollection, public Barriers, public Inspection {
 public:
  explicit Collector(HeapContext& heap) : heap_(heap) {}
  virtual ~Collector() = default;

  /// Memory for an object that `local` had no room for, or null if a collection is needed. It may refill `local`.
  /// Many threads call this at once. The caller zeroes the object.
  virtual Address allocate(LocalAllocator& local, size_t bytes) = 0;

  /// Collects the whole heap, and grows it if need be for an allocation of `wanted_bytes` that is waiting.
  virtual void collect(size_t wanted_bytes) = 0;

  virtual std::vector<Pool> pools() const = 0;

  /// For the verifier: the allocated memory that `object` is in, or an empty range if no object can start there.
  virtual Range allocation_around(Ref object) const = 0;

  void survey(Survey& survey) const override;
  std::vector<PauseTotal> pause_kinds() const override;

 protected:
  HeapContext& heap_;
};

}  // namespace gc
