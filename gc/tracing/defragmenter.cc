#include "gc/tracing/defragmenter.h"

#include "gc/object/copy.h"

namespace gc {

[[gnu::always_inline]] inline Ref Defragmenter::reach(Ref object, Stack& stack, TypeCache& types) {
  if (marks_.is_marked(object)) return object;
  Header header = header_of(object);
  if (header.is_forwarded()) return header.forwardee(object);
  Type& type = types.of(header);
  size_t bytes = type.size_of(object);
  if (Address place = space_.should_evacuate(object, bytes) ? space_.allocate_copy(bytes) : nullptr) {
    move_bytes(place, address_of(object), bytes);
    set_header(object, Header::forwarding_to(ref_at(place)));
    object = ref_at(place);
    copied_bytes_ += bytes;
  }
  marks_.mark_words(object, bytes);
  scan(stack, condemned_, object, type);
  return object;
}

void Defragmenter::visit(std::span<Ref> roots) {
  TypeCache types(heap_.types.entries());
  for (Ref& root : roots) {
    if (root != Ref::null) root = reach(root, stack_, types);
  }
}

void Defragmenter::follow_edges(size_t budget) {
  Stack stack = stack_;
  TypeCache types(heap_.types.entries());
  auto prefetch = [marks = marks_](Ref* slot) {
    marks.prefetch(*slot);
    prefetch_object(*slot, kCacheLineBytes / 2 - 1);
  };
  stack.drain(budget, prefetch, [&](Ref* slot) __attribute__((always_inline)) {
    // A slot is written only if it changes, or the trace would dirty every cache line of the heap.
    if (Ref place = reach(*slot, stack, types); place != *slot) *slot = place;
  });
  stack_ = stack;
}

Ref Defragmenter::survivor(Ref object) const {
  if (marks_.is_marked(object)) return object;
  Header header = header_of(object);
  return header.is_forwarded() ? header.forwardee(object) : Ref::null;
}

}  // namespace gc
