#include "gc/tracing/marker.h"

namespace gc {
namespace {

bool straddles(Ref object, size_t bytes) {
  return reinterpret_cast<uintptr_t>(address_of(object)) % Marker::kStripeBytes + bytes > Marker::kStripeBytes;
}

}  // namespace

void Marker::visit(std::span<Ref> roots) {
  for (Ref& root : roots) trace_fields([&](auto visit) { visit(root); });
}

void Marker::follow_edges(size_t budget) {
  if (words_ == Words::all) {
    alone_ ? mark_from_stack<Words::all, true>(budget) : mark_from_stack<Words::all, false>(budget);
  } else {
    alone_ ? mark_from_stack<Words::first, true>(budget) : mark_from_stack<Words::first, false>(budget);
  }
}

template <Marker::Words kWords, bool kAlone>
[[gnu::noinline]] void Marker::mark_from_stack(size_t budget) {
  // Local copies stay in registers, whereas members might be changed by any store into the bitmap.
  Stack stack = stack_;
  MarkBits marks = marks_;
  RefRange range = condemned_;
  TypeCache types(heap_.types.entries());
  auto prefetch = [marks](Ref object) {
    marks.prefetch(object);
    prefetch_object(object, kCacheLineBytes / 2 - 1);
  };
  stack.drain(budget, prefetch, [&](Ref object) __attribute__((always_inline)) {
    if (kAlone ? marks.is_marked(object) : marks.is_marked_atomically(object)) return;
    Type& type = types.of(header_of(object));
    size_t bytes = kWords == Words::all ? type.size_of(object) : kWordBytes;
    if constexpr (!kAlone) {
      if (!marks.claim_words(object, bytes)) return;
    } else if constexpr (kWords == Words::all) {
      marks.mark_words(object, bytes);
    } else {
      marks.mark(object);
    }
    if (kWords == Words::all && straddles(object, bytes)) [[unlikely]]
      note_straddler(object);
    scan(stack, range, object, type);
  });
  stack_ = stack;
}

[[gnu::noinline]] void Marker::note_straddler(Ref object) { straddlers_.push_back(object); }

}  // namespace gc
