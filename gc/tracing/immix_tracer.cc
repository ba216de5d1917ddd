#include "gc/tracing/immix_tracer.h"

#include "gc/tracing/forwarding.h"

namespace gc {

size_t ImmixTracer::run(HeapContext& heap, Workers& workers, ImmixSpace& space, const CopyAllocator::Room& room,
                        const std::function<void(Parallel&)>& trace) {
  Parallel tracer(workers, [&](size_t /*worker*/) { return ImmixTracer(heap, space, room); });
  if (space.candidates() != 0 && room.holes == BlockSpace::Holes::none) {
    size_t free_bytes = std::min(room.limit, space.range().size()) - std::min(room.limit, space.occupied_bytes());
    tracer.limit_workers(1 + free_bytes / space.block_bytes() / ImmixSpace::kBlocksPerHelper);
  }
  trace(tracer);
  size_t copied_bytes = 0;
  for (size_t worker = 0; worker < tracer.size(); worker++) copied_bytes += tracer[worker].mark_copies();
  return copied_bytes;
}

template <bool kAlone>
[[gnu::always_inline]] inline Ref ImmixTracer::reach(Ref object, Locals& locals) {
  Fate fate = locals.fates.of(object);
  if (fate >= Fate::evacuate) return evacuate<kAlone>(object, fate, locals);
  if (fate == Fate::mark) mark<kAlone>(object, locals);
  return object;
}

template <bool kAlone>
[[gnu::always_inline]] inline void ImmixTracer::mark(Ref object, Locals& locals) {
  if (kAlone ? locals.marks.is_marked(object) : locals.marks.is_marked_atomically(object)) return;
  Type& type = locals.types.of(header_of(object));
  if constexpr (kAlone) {
    locals.marks.mark_words(object, type.size_of(object));
  } else if (!locals.marks.claim_words(object, type.size_of(object))) {
    return;
  }
  scan(locals.stack, locals.fates, object, type);
}

template <bool kAlone>
[[gnu::always_inline]] inline Ref ImmixTracer::evacuate(Ref object, Fate fate, Locals& locals) {
  Header header = kAlone ? header_of(object) : claim_header(object);
  if (header.is_forwarded()) return header.forwardee(object);
  Type& type = locals.types.of(header);
  size_t bytes = type.size_of(object);
  // Another worker may just have left this object in place.
  bool moves = (kAlone ? fate : locals.fates.of(object)) == Fate::evacuate;
  if (!moves) [[unlikely]] {
    if (locals.marks.is_marked_atomically(object)) {
      header_word(object).store(header.bits, std::memory_order_release);
      return object;
    }
    moves = space_.should_evacuate(object, bytes);
  }
  if (Address place = moves ? copies_.allocate(locals.hole, bytes) : nullptr) [[likely]] {
    object = copy_and_forward<kAlone>(object, header, bytes, place);
    if (locals.fates.contains(object)) [[unlikely]]
      mark_in_place(object, bytes);
  } else {
    condemned_.set(object, Fate::either);
    mark_in_place(object, bytes);
    header_word(object).store(header.bits, std::memory_order_release);
  }
  scan(locals.stack, locals.fates, object, type);
  return object;
}

[[gnu::noinline]] void ImmixTracer::mark_in_place(Ref object, size_t bytes) {
  if (alone_) {
    space_.marks().mark_words(object, bytes);
  } else {
    space_.marks().claim_words(object, bytes);
  }
}

[[gnu::always_inline]] inline void ImmixTracer::with_locals(auto loop) {
  Locals locals{stack_, condemned_, space_.marks(), hole_, TypeCache(heap_.types.entries())};
  loop(locals);
  stack_ = locals.stack;
  hole_ = locals.hole;
}

void ImmixTracer::visit(std::span<Ref> roots) {
  with_locals([&](Locals& locals) __attribute__((always_inline)) {
    constexpr size_t kPrefetchDistance = 8;
    for (size_t i = 0; i < roots.size(); i++) {
      Ref later = roots[std::min(i + kPrefetchDistance, roots.size() - 1)];
      if (locals.fates.contains(later)) prefetch_object(later, kCacheLineBytes);
      if (Ref& root = roots[i]; locals.fates.contains(root)) root = reach<true>(root, locals);
    }
  });
}

void ImmixTracer::follow_edges(size_t budget) {
  if (alone_) return trace_from_stack<true>(budget);
  trace_from_stack<false>(budget);
}

template <bool kAlone>
[[gnu::noinline]] void ImmixTracer::trace_from_stack(size_t budget) {
  with_locals([&](Locals& locals) __attribute__((always_inline)) {
    auto prefetch = [fates = locals.fates, marks = locals.marks](Ref* slot) {
      if (fates.of(*slot) != Fate::evacuate) marks.prefetch(*slot);
      prefetch_object(*slot, kCacheLineBytes);
    };
    locals.stack.drain(budget, prefetch, [&](Ref* slot) __attribute__((always_inline)) {
      // A slot is written only if it changes, or the trace would dirty every cache line of the heap.
      Ref object = *slot;
      if (Ref place = reach<kAlone>(object, locals); place != object) *slot = place;
    });
  });
}

Ref ImmixTracer::survivor(Ref object) const {
  Fate fate = condemned_.of(object);
  if (fate == Fate::skip || (fate != Fate::evacuate && space_.marks().is_marked(object))) return object;
  if (fate == Fate::mark) return Ref::null;
  Header header = header_of(object);
  return header.is_forwarded() ? header.forwardee(object) : Ref::null;
}

size_t ImmixTracer::mark_copies() {
  size_t bytes = 0;
  for (Range filled : copies_.retire(hole_)) {
    space_.marks().mark_words(ref_at(filled.begin), filled.size());
    bytes += filled.size();
  }
  return bytes;
}

}  // namespace gc
