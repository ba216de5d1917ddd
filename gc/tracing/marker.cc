#include "gc/tracing/marker.h"

namespace gc {

void Marker::visit(std::span<Ref> roots) {
  for (Ref& root : roots) trace_fields([&](auto visit) { visit(root); });
}

void Marker::follow_edges() { words_ == Words::all ? mark_from_stack<Words::all>() : mark_from_stack<Words::first>(); }

template <Marker::Words kWords>
void Marker::mark_from_stack() {
  // Local copies stay in registers, whereas members might be changed by any store into the bitmap.
  Stack stack = stack_;
  MarkBits marks = marks_;
  RefRange range = condemned();
  TypeCache types(heap_.types.entries());
  auto prefetch = [marks](Ref object) {
    marks.prefetch(object);
    prefetch_object(object, kCacheLineBytes / 2 - 1);
  };
  stack.drain(prefetch, [&](Ref object) __attribute__((always_inline)) {
    if (marks.is_marked(object)) return;
    Type& type = types.of(header_of(object));
    if constexpr (kWords == Words::all) {
      marks.mark_words(object, type.size_of(object));
    } else {
      marks.mark(object);
    }
    scan(stack, range, object, type);
  });
  stack_ = stack;
}

}  // namespace gc
