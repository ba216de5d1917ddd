// Immix (Blackburn and McKinley, 2008), a mark-region collector. Objects are bump-allocated, a collection marks them
// where they are, and memory comes back in whole lines and blocks. When the heap is fragmented, the same trace also
// evacuates the worst blocks, as far as there is room.

#include "gc/collectors/immix.h"

#include <fmt/core.h>

#include "gc/config/common_options.h"
#include "gc/tracing/immix_tracer.h"
#include "gc/tracing/marker.h"

namespace gc {
namespace {

constexpr Option kDefragment =
    flag_option("defragment", true, "Evacuates fragmented blocks in full collections.", "ImmixDefragment");
constexpr Option kWastePercent{.name = "waste_percent",
                               .type = OptionType::number,
                               .max = 100,
                               .standard = 6.25,
                               .help = "Defragments if more than this share of the capacity is lost to fragmentation.",
                               .alias = "ImmixWastePercent"};
/// The whole blocks that mutators may fill.
size_t max_capacity(const Settings& settings) {
  double headroom_percent = settings.flag(kDefragment) ? settings.number(kHeadroomPercent) : 0;
  return ImmixSpace::bytes_without_headroom(settings.max_heap(), headroom_percent);
}

}  // namespace

Immix::Immix(HeapContext& heap)
    : Collector(heap),
      sizing_(heap, std::min(heap.settings.initial_heap(), max_capacity(heap.settings)), max_capacity(heap.settings)),
      space_(heap, heap.range(), sizing_.initial()),
      workers_(heap, parallel_threads(heap.settings)) {}

void Immix::collect(size_t wanted_bytes) {
  size_t skipped_hole_bytes = wanted_bytes != 0 ? space_.skipped_hole_bytes() : 0;
  trace_whole_heap();
  if (evacuates_young_blocks() && may_defragment()) regain_free_blocks(skipped_hole_bytes);
  resize(wanted_bytes);
  if (wanted_bytes != 0 && may_defragment()) make_room_for(wanted_bytes);
  plan_after_full(wanted_bytes, skipped_hole_bytes);
}

void Immix::plan_after_full(size_t wanted_bytes, size_t skipped_hole_bytes) {
  if (finds_fragmentation(skipped_hole_bytes)) space_.choose_for_next_collection(wanted_bytes);
}

bool Immix::may_defragment() const { return heap_.settings.flag(kDefragment); }

bool Immix::finds_fragmentation(size_t skipped_hole_bytes) {
  reason_ = may_defragment() ? reason_to_defragment(skipped_hole_bytes) : "";
  return !reason_.empty();
}

void Immix::trace_whole_heap() {
  if (space_.candidates() == 0) return mark();
  defragment(reason_);
}

void Immix::mark() {
  heap_.journal.phase("Mark live objects", [&] {
    MarkBits marks = space_.start_marking();
    ParallelTracer<Marker> marker(workers_, [&](size_t) { return Marker(heap_, marks, Marker::Words::all); });
    heap_.trace(marker);
  });
  sweep();
}

size_t Immix::mark_and_evacuate(CopyAllocator::Room room) {
  size_t copied_bytes = 0;
  room.avoided = space_.chosen_run();
  heap_.journal.phase("Mark and evacuate live objects", [&] {
    space_.start_whole_trace();
    copied_bytes = ImmixTracer::run(heap_, workers_, space_, room, [&](Tracer& tracer) { heap_.trace(tracer); });
  });
  sweep();
  return copied_bytes;
}

void Immix::defragment(std::string_view reason, const CopyAllocator::Room& room) {
  size_t blocks = space_.candidates();
  size_t copied_bytes = mark_and_evacuate(room);
  heap_.journal.explain(
      fmt::format("Defragmented {} blocks, copying {}K, because {}", blocks, copied_bytes >> 10, reason));
}

void Immix::sweep() {
  heap_.journal.phase("Find free blocks and lines", [&] { space_.sweep_whole(); });
}

/// Just after a sweep. Empty if there is none.
std::string_view Immix::reason_to_defragment(size_t skipped_hole_bytes) const {
  if (heap_.settings.integer(kStress) != 0) return "of stress";
  if (skipped_hole_bytes > tolerable_waste()) return "allocation could not use the holes";
  if (space_.line_bytes() - space_.used_bytes() > tolerable_waste()) return "many lines are mostly empty";
  return {};
}

size_t Immix::tolerable_waste() const {
  return static_cast<size_t>(static_cast<double>(space_.capacity()) * heap_.settings.number(kWastePercent) / 100);
}

/// The last resort, when enough is free for an object but not in one piece. Each trace evacuates into the blocks that
/// the last one emptied.
void Immix::make_room_for(size_t bytes) {
  if (space_.used_bytes() + bytes > space_.capacity()) return;
  for (size_t before = SIZE_MAX; space_.occupied_bytes() < before && !space_.has_room_for(bytes);) {
    before = space_.occupied_bytes();
    if (space_.has_free_blocks_for(bytes)) {
      space_.choose_run(bytes);
      return defragment("an object needs a longer run");
    }
    space_.choose_emptiest(space_.range().size() - before);
    if (space_.candidates() != 0) defragment("an object needs free blocks");
    if (space_.occupied_bytes() >= before) defragment_into_holes("no more blocks came free");
  }
}

/// Young survivors that find no room stay where they are, and so turn free blocks into holes.
void Immix::regain_free_blocks(size_t skipped_hole_bytes) {
  size_t free_bytes = space_.range().size() - space_.occupied_bytes();
  size_t headroom = space_.range().size() - sizing_.max();
  if (free_bytes < headroom / 2) {
    defragment_into_holes("the headroom is used up");
  } else if (skipped_hole_bytes > tolerable_waste() && free_bytes < headroom + space_.unused_hole_bytes() / 3) {
    defragment_into_holes("most free memory is in holes");
  }
}

/// It needs no free block, but it may run out of holes. So it leaves the headroom alone.
void Immix::defragment_into_holes(std::string_view reason) {
  space_.choose_to_fill_holes();
  if (space_.candidates() != 0) defragment(reason, {.limit = space_.capacity(), .holes = BlockSpace::Holes::all});
}

/// Holes count as free, but the waiting object may need free blocks.
void Immix::resize(size_t wanted_bytes) {
  size_t capacity = sizing_.next_capacity(space_.capacity(), space_.line_bytes(), wanted_bytes);
  size_t least = space_.occupied_bytes();
  if (wanted_bytes <= sizing_.max()) least += align_up(wanted_bytes, space_.block_bytes());
  space_.resize(std::max(capacity, std::min(least, sizing_.max())));
}

Usage Immix::usage() const {
  return {std::min(space_.used_bytes(), space_.capacity()), space_.capacity(), sizing_.max()};
}

std::vector<Option> Immix::options(std::initializer_list<Option> more) {
  std::vector<Option> all = {kDefragment,     kWastePercent,   kHeadroomPercent,
                             kMinFreePercent, kMaxFreePercent, with_default(kParallelThreads, 1)};
  all.insert(all.end(), more);
  return all;
}

namespace {

const Registration<Immix> kImmix({.name = "immix",
                                  .summary = "Marks lines in blocks, and evacuates fragmented blocks",
                                  .options = Immix::options()});

}  // namespace
}  // namespace gc
