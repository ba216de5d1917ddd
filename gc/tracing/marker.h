#pragma once

#include "gc/spaces/mark_bits.h"
#include "gc/tracing/stack_tracer.h"

namespace gc {

/// Marks the live objects of the whole heap in a side bitmap, which must be clear.
class Marker final : public StackTracer<Ref> {
 public:
  /// A sweep needs only an object's first word marked. Compaction counts live words, so it needs them all.
  enum class Words : uint8_t { first, all };

  Marker(HeapContext& heap, MarkBits marks, Words words)
      : StackTracer(heap, heap.range()), marks_(marks), words_(words) {}

  void visit(std::span<Ref> roots) override;
  Ref survivor(Ref object) const override { return marks_.is_marked(object) ? object : Ref::null; }

 private:
  void follow_edges() override;
  template <Words kWords>
  void mark_from_stack();

  MarkBits marks_;
  Words words_;
};

}  // namespace gc
