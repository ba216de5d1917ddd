// Sticky Immix (Blackburn and McKinley, 2008): Immix, made generational by sticky mark bits (Demers et al., 1990).
// A young collection does not clear the marks. So all that an earlier collection marked counts as old and alive, and
// the trace stops there. What it marks is old from then on, without having moved. A barrier remembers the slots that
// are written in old objects, and those are further roots. Only a full collection clears the marks.

#include "gc/collectors/sticky_immix.h"

#include <fmt/core.h>

#include "gc/config/common_options.h"
#include "gc/tracing/marker.h"
#include "gc/tracing/parallel_tracer.h"

namespace gc {

StickyImmix::StickyImmix(HeapContext& heap)
    : Immix(heap), remembered_(heap, space_.mark_table()), room_after_full_(room()), room_(room()) {
  space_.prepare_table(remembered_.memory_of(heap.range()));
}

/// Old garbage piles up, so each young collection leaves less room than the last.
bool StickyImmix::is_full_due() const {
  // In a heap that is this full, only full collections can find that the program is thrashing.
  if (room_ * 100 < space_.capacity()) return true;
  return room_ * 100 < room_after_full_ * heap_.settings.integer(kFullCollectionPercent);
}

bool StickyImmix::should_collect_young() {
  if (!is_full_due()) return true;
  heap_.journal.explain(fmt::format("No young collection: the last left {}K of room, and the last full one {}K",
                                    room_ >> 10, room_after_full_ >> 10));
  return false;
}

bool StickyImmix::collect_young() {
  Journal& journal = heap_.journal;
  size_t old_bytes = space_.live_bytes();
  size_t young_bytes = std::max(space_.used_bytes() - old_bytes, kWordBytes);
  // Holes that the program's objects did not fit will be of no more use next time.
  size_t useless_bytes = journal.pause().cause.is_allocation() ? space_.skipped_hole_bytes() : 0;

  journal.phase("Find remembered slots", [&] {
    Span span(journal.timeline, Activity::remembered);
    journal.pause().work.slots = remembered_.take(space_.used_range());
  });
  trace_young();
  journal.phase("Find free blocks and lines", [&] {
    for (Address block : space_.sweep_young()) remembered_.watch_marked({block, block + space_.block_bytes()});
  });

  size_t surviving_bytes = space_.live_bytes() - old_bytes;
  journal.set_surviving_bytes(surviving_bytes);
  room_ = room() - std::min(useless_bytes, room());
  plan_after_young(static_cast<double>(surviving_bytes) / static_cast<double>(young_bytes));
  return true;
}

void StickyImmix::trace_young() {
  ParallelTracer<Marker> marker(workers_, [&](size_t) { return Marker(heap_, space_.marks(), Marker::Words::all); });
  trace_from_old(marker);
}

/// Nothing is allocated in candidates, so they are picked as late as can be.
void StickyImmix::plan_after_young(double /*survival*/) {
  size_t useless_bytes = room() - room_;
  if (is_full_due() && finds_fragmentation(useless_bytes)) space_.choose_for_next_collection(0, useless_bytes);
}

void StickyImmix::collect(size_t wanted_bytes) {
  remembered_.forget(space_.used_range());
  Immix::collect(wanted_bytes);
  heap_.journal.phase("Watch old objects", [&] {
    space_.for_each_block([&](Range memory, const BlockSpace::Block& /*block*/) { remembered_.watch_marked(memory); });
  });
  room_ = room_after_full_ = room();
}

/// Under stress a full collection may come at any time, and is to move objects.
void StickyImmix::plan_after_full(size_t wanted_bytes, size_t skipped_hole_bytes) {
  if (heap_.settings.integer(kStress) != 0) Immix::plan_after_full(wanted_bytes, skipped_hole_bytes);
}

/// The generations share one space, so the line between them moves with each collection.
std::vector<Pool> StickyImmix::pools() const {
  Usage all = usage();
  size_t old_used = std::min(space_.live_bytes(), all.used);
  size_t young = std::clamp(young_capacity(), all.used - old_used, all.committed - old_used);
  return {{"Nursery", {all.used - old_used, young, young}, PoolRole::eden},
          {"Mature Space", {old_used, all.committed - young, all.max - young}}};
}

std::vector<PauseTotal> StickyImmix::pause_kinds() const {
  return {{.name = "Immix Young", .kind = kYoungPause}, {.name = "Immix Full", .kind = kFullPause}};
}

const char* StickyImmix::check_slot(const Ref& slot) const {
  bool is_missed = heap_.range().contains(slot) && remembered_.misses(slot);
  return is_missed ? "is young, but the old slot that holds it is not remembered" : nullptr;
}

void StickyImmix::survey(Survey& survey) const {
  space_.survey(survey, Area::Kind::eden, Area::Kind::old);
  remembered_.survey(survey, space_.used_range());
}

namespace {

const Registration<StickyImmix> kStickyImmix({.name = "sticky-immix",
                                              .summary = "Immix that keeps its marks, and so traces only young objects",
                                              .options = Immix::options({kFullCollectionPercent})});

}  // namespace
}  // namespace gc
