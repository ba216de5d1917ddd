#pragma once

#include "gc/counting/counted_space.h"
#include "gc/counting/snapshot_trace.h"
#include "gc/counting/sparse_blocks.h"
#include "gc/spaces/copy_allocator.h"
#include "gc/tracing/marker.h"

namespace gc {

/// One pause's increments. The first to reach a young object makes it counted, and goes on to its children, so this is
/// also a young collection. If the object's block has only young objects, it is copied first, which frees that block.
class Increments final : public StackTracer<Ref*, EveryObject> {
 public:
  struct Survivors {
    size_t objects = 0;
    size_t bytes = 0;
    size_t copied_bytes = 0;
  };

  Increments(HeapContext& heap, CountedSpace& space, const SnapshotTrace& trace, SparseBlocks& sparse);

  /// Increments what the logged slots have now, and watches them again.
  void add_logged_slots();

  /// Holds the roots' objects.
  void visit(std::span<Ref> roots) override;
  Ref survivor(Ref object) const override;

  const Survivors& survivors() const { return survivors_; }
  /// Tells the log, the statistics and the viewer what it has done with so many young bytes.
  void report(size_t young_bytes) const;

 private:
  void follow_edges(size_t budget) override;
  /// Where a young object lives from now on.
  Ref promote(Ref object, Stack& stack, TypeCache& types, Range& free, Survivors& survivors);

  CountedSpace& space_;
  const SnapshotTrace& trace_;
  SparseBlocks& sparse_;
  Fates fates_;
  CopyAllocator copies_;
  Range free_;
  Survivors survivors_;
};

}  // namespace gc
