// Immix (Blackburn and McKinley, 2008), a mark-region collector. Objects are bump-allocated, a collection marks them
// where they are, and memory comes back in whole lines and blocks. When the heap is fragmented, the same trace also
// evacuates the worst blocks, as far as there is room.

#include <fmt/core.h>

#include "gc/config/common_options.h"
#include "gc/heap/collector.h"
#include "gc/heap/pinning.h"
#include "gc/spaces/sizing.h"
#include "gc/tracing/defragmenter.h"
#include "gc/tracing/marker.h"

namespace gc {
namespace {

constexpr Option kDefragment =
    flag_option("defragment", true, "Evacuates fragmented blocks. Without it no object moves.", "ImmixDefragment");
constexpr Option kHeadroomPercent{.name = "headroom_percent",
                                  .type = OptionType::number,
                                  .max = 50,
                                  .standard = 2.5,
                                  .help = "The share of the heap that is kept free to evacuate into.",
                                  .alias = "ImmixHeadroomPercent"};

/// The whole blocks that mutators may fill.
size_t bytes_without_headroom(const Settings& settings) {
  size_t heap_bytes = settings.max_heap();
  double share = settings.flag(kDefragment) ? settings.number(kHeadroomPercent) / 100 : 0;
  auto headroom = static_cast<size_t>(static_cast<double>(heap_bytes) * share);
  return align_down(heap_bytes - headroom, BlockSpace::block_bytes_for(heap_bytes));
}

class Immix final : public Collector, public Pinning {
 public:
  explicit Immix(HeapContext& heap)
      : Collector(heap),
        may_defragment_(heap.settings.flag(kDefragment)),
        sizing_(heap, std::min(heap.settings.initial_heap(), bytes_without_headroom(heap.settings)),
                bytes_without_headroom(heap.settings)),
        space_(heap, heap.range(), sizing_.initial()) {}

  Address allocate(LocalAllocator& local, size_t bytes) override { return space_.allocate(local, bytes); }

  void collect(size_t wanted_bytes) override {
    size_t skipped_hole_bytes = wanted_bytes != 0 ? space_.unused_hole_bytes() : 0;
    if (space_.candidates() == 0) {
      mark();
    } else {
      defragment(reason_);
    }
    resize(wanted_bytes);
    if (!may_defragment_) return;
    if (wanted_bytes != 0) make_room_for(wanted_bytes);
    reason_ = reason_to_defragment(skipped_hole_bytes);
    if (!reason_.empty()) space_.choose_for_next_collection(wanted_bytes);
  }

  void pin(Ref object) override { space_.pin(object, 1); }
  void unpin(Ref object) override { space_.pin(object, -1); }

  std::vector<Pool> pools() const override {
    return {{"Heap", {std::min(space_.used_bytes(), space_.capacity()), space_.capacity(), sizing_.max()}}};
  }

  std::optional<size_t> hole_bytes() const override { return space_.occupied_bytes() - space_.used_bytes(); }

  Range allocation_around(Ref object) const override { return space_.allocation_around(object); }
  void survey(Survey& survey) const override { space_.survey(survey); }

 private:
  void mark() {
    heap_.journal.phase("Mark live objects", [&] {
      Marker marker(heap_, space_.start_marking(), Marker::Words::all);
      heap_.trace(marker);
    });
    sweep();
  }

  /// Does what mark() does, and evacuates the candidate blocks.
  void defragment(std::string_view reason) {
    Defragmenter defragmenter(heap_, space_);
    heap_.journal.phase("Mark and evacuate live objects", [&] {
      heap_.trace_roots(defragmenter);
      // An earlier trace in this pause may have left references for the host.
      defragmenter.visit(heap_.references().cleared());
      defragmenter.drain();
      heap_.finish_trace(defragmenter);
    });
    heap_.journal.explain(fmt::format("Defragmented {} blocks, copying {}K, because {}", space_.candidates(),
                                      defragmenter.copied_bytes() >> 10, reason));
    sweep();
  }

  /// The last resort, when enough is free but not in one piece.
  void make_room_for(size_t bytes) {
    if (space_.used_bytes() + bytes > space_.capacity()) return;
    // Each trace evacuates into the blocks that the last one emptied.
    for (size_t before = SIZE_MAX; space_.occupied_bytes() < before && !space_.has_room_for(bytes);) {
      before = space_.occupied_bytes();
      if (space_.has_free_blocks_for(bytes)) {
        space_.choose_run(bytes);
        return defragment("an object needs a longer run");
      }
      space_.choose_for_now();
      if (space_.candidates() != 0) defragment("an object needs free blocks");
    }
  }

  void sweep() {
    heap_.journal.phase("Find free blocks and lines", [&] { space_.sweep(); });
  }

  /// Just after a sweep. Empty if there is none.
  std::string_view reason_to_defragment(size_t skipped_hole_bytes) const {
    constexpr size_t kTolerableShare = 16;
    if (heap_.settings.integer(kStress) != 0) return "of stress";
    size_t tolerable = space_.capacity() / kTolerableShare;
    if (skipped_hole_bytes > tolerable) return "allocation could not use the holes";
    if (space_.line_bytes() - space_.used_bytes() > tolerable) return "many lines are mostly empty";
    return {};
  }

  /// Holes count as free, but the waiting object may need free blocks.
  void resize(size_t wanted_bytes) {
    size_t capacity = sizing_.next_capacity(space_.capacity(), space_.line_bytes(), wanted_bytes);
    size_t least = space_.occupied_bytes();
    if (wanted_bytes <= sizing_.max()) least += align_up(wanted_bytes, space_.block_bytes());
    space_.resize(std::max(capacity, std::min(least, sizing_.max())));
  }

  bool may_defragment_;
  Sizing sizing_;
  BlockSpace space_;
  std::string_view reason_;  ///< Why the space has candidates.
};

const Registration<Immix> kImmix({.name = "immix",
                                  .summary = "Marks lines in blocks, and evacuates fragmented blocks",
                                  .options = {kDefragment, kHeadroomPercent, kMinFreePercent, kMaxFreePercent}});

}  // namespace
}  // namespace gc
