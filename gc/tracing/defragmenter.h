#pragma once

#include "gc/spaces/block_space.h"
#include "gc/tracing/stack_tracer.h"

namespace gc {

/// Marks and evacuates in one trace. An object in a candidate block is copied to a free block for as long as there
/// are any. Every other object is marked where it is.
class Defragmenter final : public StackTracer<Ref*> {
 public:
  Defragmenter(HeapContext& heap, BlockSpace& space)
      : StackTracer(heap, heap.range(), RefRange(heap.range())), space_(space), marks_(space.start_marking()) {}

  void visit(std::span<Ref> roots) override;
  Ref survivor(Ref object) const override;

  size_t copied_bytes() const { return copied_bytes_; }

 private:
  void follow_edges(size_t budget) override;
  /// Where an object lives from now on.
  Ref reach(Ref object, Stack& stack, TypeCache& types);

  BlockSpace& space_;
  MarkBits marks_;
  size_t copied_bytes_ = 0;
};

}  // namespace gc
