#pragma once

#include "gc/spaces/copy_allocator.h"
#include "gc/spaces/immix_space.h"
#include "gc/tracing/parallel_tracer.h"
#include "gc/tracing/stack_tracer.h"

namespace gc {

/// Marks and evacuates in one trace, as each block's Fate says. Evacuation is opportunistic: an object that finds no
/// room is marked where it is.
///
/// Copies in blocks that the trace skips need no marks until it is over. Those in a condemned block are marked at once.
class ImmixTracer final : public StackTracer<Ref*, Fates> {
 public:
  using Parallel = ParallelTracer<ImmixTracer>;

  /// Has `trace` find the live objects with a tracer for each worker. Returns how many bytes were copied.
  static size_t run(HeapContext& heap, Workers& workers, ImmixSpace& space, const CopyAllocator::Room& room,
                    const std::function<void(Parallel&)>& trace);

  void visit(std::span<Ref> roots) override;
  Ref survivor(Ref object) const override;

 private:
  /// What a loop keeps in registers, since members might be changed by any store into the heap.
  struct Locals {
    Stack stack;
    Fates fates;
    MarkBits marks;
    Range hole;
    TypeCache types;
  };

  ImmixTracer(HeapContext& heap, ImmixSpace& space, const CopyAllocator::Room& room)
      : StackTracer(heap, heap.range(), space.fates()), space_(space), copies_(space, room) {}

  void with_locals(auto loop);
  void follow_edges(size_t budget) override;
  template <bool kAlone>
  void trace_from_stack(size_t budget);
  /// Where an object lives from now on.
  template <bool kAlone>
  Ref reach(Ref object, Locals& locals);
  template <bool kAlone>
  void mark(Ref object, Locals& locals);
  template <bool kAlone>
  Ref evacuate(Ref object, Fate fate, Locals& locals);
  void mark_in_place(Ref object, size_t bytes);
  size_t mark_copies();

  ImmixSpace& space_;
  CopyAllocator copies_;
  Range hole_;
};

}  // namespace gc
