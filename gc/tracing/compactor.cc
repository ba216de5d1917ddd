#include "gc/tracing/compactor.h"

#include "gc/object/copy.h"
#include "gc/tracing/marker.h"

namespace gc {

/// Where each live object goes.
struct Compactor::Forwarding {
  MarkBits marks;
  const uint32_t* block_targets;
  Ref first_moved = Ref::null;     ///< The end of the dense prefix, which has no garbage and so stays put.
  Ref first_overflow{UINT32_MAX};  ///< The first object that the target has no room for.
  uint32_t overflow_gap = 0;       ///< The words that stay free at the target's end because of that.
  Address packed_end = nullptr;    ///< Where the objects would end with no such gap.

  Ref operator()(Ref object) const {
    uint32_t packed = block_targets[block_of(object)] + marks.marked_before_in_block(object);
    return static_cast<Ref>(packed + (object >= first_overflow ? overflow_gap : 0));
  }

  void adjust(Ref& slot) const {
    if (slot >= first_moved) slot = (*this)(slot);
  }
};

Compactor::Compactor(HeapContext& heap)
    : heap_(heap), marks_(heap.range(), heap.table_bytes), block_targets_(heap.range(), heap.table_bytes) {}

Compactor::Result Compactor::collect(std::span<const Range> sources, Range target, ObjectStarts starts) {
  Journal& journal = heap_.journal;
  journal.phase("Phase 1: Mark live objects", [&] {
    for (Range source : sources) marks_.clear(source);
    Marker marker(heap_, MarkBits(marks_), Marker::Words::all);
    heap_.trace(marker);
  });

  Forwarding forwarding{MarkBits(marks_), block_targets_.by_block()};
  journal.phase("Phase 2: Compute new object addresses", [&] { forwarding = compute_addresses(sources, target); });

  journal.phase("Phase 3: Adjust pointers", [&] {
    EachSlot adjust([forwarding](Ref& slot) { forwarding.adjust(slot); });
    heap_.visit_outside_slots(adjust);
  });

  Result result{{target.begin, forwarding.packed_end}, {target.end, target.end}};
  journal.phase("Phase 4: Move objects", [&] {
    if (forwarding.packed_end > target.end) {
      size_t gap = forwarding.overflow_gap * kWordBytes;
      result = {{target.begin, target.end - gap}, {target.end, forwarding.packed_end + gap}};
    }
    for (Range source : sources) {
      Address overflow = std::clamp(address_of(forwarding.first_overflow), source.begin, source.end);
      move_objects({source.begin, overflow}, forwarding, starts);
      move_objects({overflow, source.end}, forwarding, {});
    }
  });
  for (Range source : sources) {
    heap_.poison(
        {std::max(source.begin, source.begin < target.end ? result.filled.end : result.overflow.end), source.end});
  }
  return result;
}

Compactor::Forwarding Compactor::compute_addresses(std::span<const Range> sources, Range target) {
  Forwarding forwarding{MarkBits(marks_), block_targets_.by_block()};
  forwarding.first_moved = ref_at(forwarding.marks.next_unmarked(sources.front()));
  auto next = static_cast<uint32_t>(ref_at(target.begin));
  for (Range source : sources) {
    uint32_t* block_target = block_targets_.entries(source).data();
    for (uint64_t marks : marks_.entries(source)) {
      *block_target++ = next;
      next += std::popcount(marks);
    }
  }
  forwarding.packed_end = address_of(static_cast<Ref>(next));
  if (forwarding.packed_end > target.end) plan_overflow(sources, target, forwarding);
  return forwarding;
}

void Compactor::plan_overflow(std::span<const Range> sources, Range target, Forwarding& forwarding) const {
  // The first source is in the target already, so it fits.
  for (Range rest : sources.subspan(1)) {
    while (rest.begin = forwarding.marks.next_marked(rest), !rest.empty()) {
      Ref object = ref_at(rest.begin);
      size_t bytes = heap_.types.size_of(object);
      size_t room = target.end - address_of(forwarding(object));
      if (bytes > room) {
        forwarding.first_overflow = object;
        forwarding.overflow_gap = room / kWordBytes;
        return;
      }
      rest.begin += bytes;
    }
  }
}

void Compactor::move_objects(Range source, Forwarding forwarding, ObjectStarts starts) const {
  // Neighbours move together, once their pointers are adjusted and while they are still in the cache.
  constexpr size_t kMaxRunBytes = 8 << 10;
  TypeCache types(heap_.types.entries());
  Address next = forwarding.marks.next_marked(source);
  if (next == source.end) return;
  Address to = address_of(forwarding(ref_at(next)));
  while (next != source.end) {
    Address run = next;
    Address run_end = forwarding.marks.next_unmarked({run, std::min(source.end, run + kMaxRunBytes)});
    while (next < run_end) {
      Ref object = ref_at(next);
      const Type& type = types.of(header_of(object));
      size_t bytes = type.size_of(object);
      for_each_slot(object, type, [&](Ref& slot) { forwarding.adjust(slot); });
      if (starts) starts.record(to + (next - run), bytes);
      next += bytes;
    }
    if (to != run) move_bytes(to, run, next - run);
    to += next - run;
    next = forwarding.marks.next_marked({next, source.end});
  }
}

size_t Compactor::live_bytes(Range source) const { return count_marks(marks_, source) * kWordBytes; }

void Compactor::populate_tables(Range source) {
  marks_.populate(source);
  block_targets_.populate(source);
}

}  // namespace gc
