#include "gc/counting/increments.h"

#include <fmt/core.h>

#include "gc/counting/options.h"
#include "gc/object/copy.h"

namespace gc {
namespace {

/// A block with few holes takes the pause as long to prepare and to sweep as one with many. So it waits until free
/// blocks are scarce.
CopyAllocator::Room room_for_copies(const CountedSpace& space) {
  bool are_scarce = space.blocks.free_block_bytes() < space.blocks.capacity() / 4;
  return {.holes = are_scarce ? BlockSpace::Holes::all : BlockSpace::Holes::roomy,
          .prepare = [&space](Range block) { space.prefetch_tables(block); }};
}

}  // namespace

Increments::Increments(HeapContext& heap, CountedSpace& space, const SnapshotTrace& trace, SparseBlocks& sparse)
    : StackTracer(heap, heap.range(), {}),
      space_(space),
      trace_(trace),
      sparse_(sparse),
      fates_(space.blocks.fates()),
      copies_(space.blocks, room_for_copies(space)) {
  if (heap.settings.flag(kYoungEvacuation)) space.blocks.start_young_trace();
}

[[gnu::always_inline]] inline Ref Increments::promote(Ref object, Stack& stack, TypeCache& types, Range& free,
                                                      Survivors& survivors) {
  Header header = header_of(object);
  if (header.is_forwarded()) return header.forwardee(object);
  Type& type = types.of(header);
  size_t bytes = type.size_of(object);
  if (Address place = fates_.of(object) == Fate::evacuate ? copies_.allocate(free, bytes) : nullptr) {
    move_bytes(place, address_of(object), bytes);
    set_header(object, Header::forwarding_to(ref_at(place)));
    object = ref_at(place);
    survivors.copied_bytes += bytes;
  } else {
    // Its block will not be free, so the others there may as well stay.
    fates_.set(object, Fate::mark);
  }
  survivors.objects++;
  survivors.bytes += bytes;
  space_.admit(object, type, bytes);
  trace_.spare(object, bytes);
  scan(stack, {}, object, type);
  return object;
}

void Increments::visit(std::span<Ref> roots) {
  TypeCache types(heap_.types.entries());
  for (Ref& root : roots) {
    if (root == Ref::null) continue;
    if (!space_.is_counted(root)) root = promote(root, stack_, types, free_, survivors_);
    space_.hold(root);
  }
}

void Increments::add_logged_slots() {
  constexpr size_t kPrefetchDistance = 16;
  Span span(heap_.journal.timeline, Activity::remembered);
  std::span<const SlotLog::Entry> entries = space_.log.entries();
  const LogTable& table = space_.log.table();
  trace_fields([&](auto push) {
    for (size_t i = 0; i < entries.size(); i++) {
      if (i + kPrefetchDistance < entries.size()) __builtin_prefetch(&entries[i + kPrefetchDistance].slot(), 1);
      table.watch(&entries[i].slot());
      push(entries[i].slot());
    }
  });
}

void Increments::follow_edges(size_t budget) {
  // Local copies stay in registers, whereas members might be changed by any store into the heap or a table.
  Stack stack = stack_;
  Range free = free_;
  Survivors survivors = survivors_;
  MarkBits counted = space_.blocks.marks();
  StickyCounts counts = space_.counts();
  bool remembers = sparse_.are_chosen();
  TypeCache types(heap_.types.entries());
  auto prefetch = [counted, counts](Ref* slot) {
    Ref object = *slot;
    counts.prefetch(object);
    counted.prefetch(object);
    prefetch_object(object, kCacheLineBytes / 2 - 1);
  };
  stack.drain(budget, prefetch, [&](Ref* slot) __attribute__((always_inline)) {
    Ref object = *slot;
    if (!counted.is_marked(object)) {
      *slot = object = promote(object, stack, types, free, survivors);
    } else if (remembers) {
      sparse_.remember(*slot);
    }
    counts.increment(object);
  });
  stack_ = stack;
  free_ = free;
  survivors_ = survivors;
}

Ref Increments::survivor(Ref object) const {
  if (space_.is_counted(object)) return object;
  Header header = header_of(object);
  return header.is_forwarded() ? header.forwardee(object) : Ref::null;
}

void Increments::report(size_t young_bytes) const {
  Journal& journal = heap_.journal;
  size_t slots = space_.log.size();
  space_.add_to(Figure::reclaimed_young, young_bytes - std::min(young_bytes, survivors_.bytes));
  space_.add_to(Figure::copied_young, survivors_.copied_bytes);
  journal.set_surviving_bytes(survivors_.bytes);
  journal.pause().work = {.objects = survivors_.objects, .cards = {}, .slots = slots};
  journal.note("gc,count", LogLevel::info,
               fmt::format("Slots logged: {}, young survivors: {} of {}K, of which {}K were copied", slots,
                           survivors_.objects, survivors_.bytes >> 10, survivors_.copied_bytes >> 10));
  if (journal.observer() != nullptr) journal.observer()->on_progress();
}

}  // namespace gc
