#pragma once

#include "gc/config/registry.h"
#include "gc/heap/context.h"
#include "gc/heap/mutator.h"
#include "gc/heap/usage.h"

namespace gc {

/// A collection algorithm. The heap stops the mutators around it, times and logs it, and decides when memory has
/// run out. A simple collector has only the first four functions to write.
class Collector {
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

  /// For the verifier: what is wrong with this slot by the collector's own rules, or null.
  virtual const char* check_slot(const Ref& /*slot*/) const { return nullptr; }

  virtual bool ever_collects() const { return true; }

  /// Whether to try collect_young() before collect().
  virtual bool should_collect_young() { return false; }
  /// Collects part of the heap. Returns false if collect() must follow at once.
  virtual bool collect_young() { return false; }

  /// The kinds of pause that it has, with nothing counted.
  virtual std::vector<PauseTotal> pause_kinds() const { return {{std::string(heap_.settings.collector().name)}}; }

  /// The place for work that would otherwise fall in the next pause. Running mutators call it, one at a time, in
  /// step with their allocation.
  virtual void prepare() {}

  virtual BarrierKind barrier_kind() const { return BarrierKind::none; }
  /// For BarrierKind::card.
  virtual CardMarker card_marker() const { return {}; }
  /// For BarrierKind::generic: see Mutator.
  virtual void before_write(Mutator& /*mutator*/, Ref /*object*/, std::span<Ref> /*slots*/) {}
  virtual void after_write(Mutator& /*mutator*/, Ref /*object*/, std::span<Ref> /*slots*/) {}
  virtual Ref read_weak(Mutator& /*mutator*/, Ref& slot) { return load(slot); }

 protected:
  HeapContext& heap_;
};

}  // namespace gc
