#pragma once

#include "gc/config/registry.h"
#include "gc/events/survey.h"
#include "gc/heap/budget.h"
#include "gc/heap/context.h"
#include "gc/heap/mutator.h"
#include "gc/heap/usage.h"

namespace gc {

class ConcurrentMarker;

inline constexpr std::string_view kAllocationFailure = "Allocation Failure";
inline constexpr std::string_view kInitialMarkPause = "Initial Mark";
inline constexpr std::string_view kRemarkPause = "Remark";
inline constexpr std::string_view kCleanupPause = "Cleanup";

/// A pause that a concurrent cycle needs, or none.
struct WantedPause {
  std::string_view kind{};
  std::string cause{};  ///< May be empty.

  explicit operator bool() const { return !kind.empty(); }
};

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

  /// Fragmentation, after a pause: the free bytes that lie between objects, if the collector knows them.
  virtual std::optional<size_t> hole_bytes() const { return std::nullopt; }

  /// For the viewer and the heap map: its spaces, and what else there is to see.
  virtual void survey(Survey& survey) const {
    Usage usage = total_usage(pools());
    survey.area({"Heap", Area::Kind::general, heap_.range(), usage.used});
  }

  virtual bool ever_collects() const { return true; }

  /// Whether to try collect_young() before collect().
  virtual bool should_collect_young() { return false; }
  /// Collects part of the heap. Returns false if collect() must follow at once.
  virtual bool collect_young() { return false; }

  /// What the log calls that pause.
  virtual std::string_view young_pause_kind() const { return kYoungPause; }

  /// The kinds of pause that it has, with nothing counted. Young ones come first.
  virtual std::vector<PauseTotal> pause_kinds() const { return {{std::string(heap_.settings.collector().name)}}; }

  bool has_young_generation() const { return pause_kinds().front().kind == kYoungPause; }

  // A concurrent collector does its work in steps and in short pauses. No two of those ever overlap, nor does any
  // overlap a collection. But running mutators call the const functions and request_cycle() at any time.

  /// Whether step() has anything to do.
  virtual bool has_work() const { return false; }
  /// Does a bounded piece of work while the mutators run.
  virtual void step(Budget& /*budget*/) {}
  /// The units of work that are due for each byte allocated, when the mutators take the steps.
  virtual double work_per_byte() const { return 1; }

  /// Whether the mutators are on course to run out of memory before the cycle ends. Then each waits for a step whenever
  /// it needs more: many short stalls in place of one long one.
  virtual bool is_behind() const { return false; }

  /// Is asked whenever a mutator needs memory, and once more when the world has stopped.
  virtual WantedPause wanted_pause() const { return {}; }
  /// Does the work of the pause that it wants.
  virtual void pause() {}

  /// Has a cycle start soon, or the one that is under way end without delay. Returns false if it has no cycles.
  virtual bool request_cycle(std::string_view /*cause*/) { return false; }
  /// Whether a mutator that finds no memory should wait for the cycle under way, before any collection.
  virtual bool should_stall() const { return false; }

  /// For the verifier: the marker, if marking is under way.
  virtual const ConcurrentMarker* active_marker() const { return nullptr; }
  /// For the verifier: the references that marking is sure to follow yet, besides those that the marker holds.
  virtual void visit_unscanned(RootVisitor& /*visitor*/) {}

  virtual BarrierKind barrier_kind() const { return BarrierKind::none; }
  /// For BarrierKind::card. It is asked again at the end of each pause.
  virtual CardMarker card_marker() const { return {}; }
  /// For BarrierKind::region.
  virtual RegionMarker region_marker() const { return {}; }
  /// For BarrierKind::generic: see Mutator.
  virtual void before_write(Mutator& /*mutator*/, Ref /*object*/, std::span<Ref> /*slots*/) {}
  virtual void after_write(Mutator& /*mutator*/, Ref /*object*/, std::span<Ref> /*slots*/) {}
  virtual Ref read_weak(Mutator& /*mutator*/, Ref& slot) { return load(slot); }

 protected:
  HeapContext& heap_;
};

}  // namespace gc
