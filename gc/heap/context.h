#pragma once

#include "gc/barriers/barrier_log.h"
#include "gc/config/settings.h"
#include "gc/events/journal.h"
#include "gc/heap/host.h"
#include "gc/object/type_table.h"
#include "gc/spaces/memory.h"
#include "gc/spaces/pretoucher.h"
#include "gc/tracing/references.h"

namespace gc {

/// How much of the heap a collection decides about, and how hard it tries.
enum class Scope : uint8_t { part, whole, whole_without_soft };

/// What the heap gives a collector and its parts to work with.
struct HeapContext {
  HeapContext(Host& host, const Settings& settings);

  /// All the memory that objects can ever be in. It starts on a 2 MB boundary, and its size is a number of pages.
  Range range() const { return memory_.range(); }

  /// Finds all that is alive: trace_roots(), then finish_trace().
  void trace(Tracer& tracer);
  /// Traces all that the roots reach strongly.
  void trace_roots(Tracer& tracer);
  /// Once the strongly reachable objects are known, deals with reference objects and weak roots.
  void finish_trace(Tracer& tracer);

  /// Shows every slot outside the heap, strong or weak, once: for a collector that moves objects after it has traced.
  void visit_outside_slots(RootVisitor& visitor);

  /// Under stress, fills memory that no object is in any more with junk, so that a stale reference shows at once.
  void poison(Range vacated) const;

  Host& host;
  const Settings settings;
  TypeTable types;
  ReferenceProcessor references;
  Journal journal;
  BarrierLog barrier_log;
  Scope scope = Scope::whole;  ///< Of the collection in progress.
  /// For the one EdgeStack that is in use at a time: a pointer for each slot that the heap can hold.
  Mapping stack_memory;
  size_t table_bytes = 0;  ///< Of the side tables for all of range(). Each table adds its own.

 private:
  Mapping memory_;
  bool poisons_;

 public:
  Pretoucher pretoucher;
};

}  // namespace gc
