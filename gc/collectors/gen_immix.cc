// Generational Immix (Blackburn and McKinley, 2008): a copying nursery before an Immix space. New objects go to free
// blocks, which are the nursery. A young collection copies all its survivors into the holes of the mature space, so
// the nursery's blocks come back whole, and the holes are filled only with objects that have proved to last.
//
// The nursery is as large as the free memory allows (Appel, 1989), less a reserve for the survivors that are expected.
// If there are more, the rest are marked where they are, and their blocks join the mature space.

#include <fmt/core.h>

#include "gc/collectors/sticky_immix.h"
#include "gc/tracing/immix_tracer.h"

namespace gc {
namespace {

constexpr Option kNurserySize =
    size_option("new_size", "The nursery at least, if so much is free. -Xmn sets it.", "NewSize");
constexpr Option kMaxNurserySize =
    size_option("max_new_size", "The nursery at most; 0 is all that is free. -Xmn sets it.", "MaxNewSize");

class GenImmix final : public StickyImmix {
 public:
  explicit GenImmix(HeapContext& heap) : StickyImmix(heap) { size_nursery(0); }

 private:
  void trace_young() override {
    space_.start_young_trace();
    // The headroom is left for defragmentation.
    ImmixTracer::run(heap_, workers_, space_, {.limit = sizing_.max(), .holes = BlockSpace::Holes::all},
                     [this](ImmixTracer::Parallel& tracer) { trace_from_old(tracer); });
  }

  void plan_after_young(double survival) override {
    constexpr double kMargin = 1.25;
    reserve_ = std::min(1.0, std::max(survival * kMargin, reserve_ / 2));
    StickyImmix::plan_after_young(survival);
    size_nursery(0);
  }

  bool evacuates_young_blocks() const override { return true; }

  /// A full collection empties the nursery too. Only defragmentation, which wins it back, may use the headroom.
  void trace_whole_heap() override {
    size_t limit = space_.candidates() != 0 ? space_.range().size() : sizing_.max();
    for (Address block : space_.new_blocks()) {
      if (space_.block(block).state == BlockSpace::State::young) space_.set_candidate(block, true);
    }
    if (space_.candidates() == 0) return StickyImmix::trace_whole_heap();
    size_t blocks = space_.candidates();
    size_t copied_bytes = mark_and_evacuate({.limit = limit});
    heap_.journal.explain(fmt::format("Evacuated {} blocks, copying {}K", blocks, copied_bytes >> 10));
  }

  void plan_after_full(size_t wanted_bytes, size_t skipped_hole_bytes) override {
    StickyImmix::plan_after_full(wanted_bytes, skipped_hole_bytes);
    size_nursery(wanted_bytes);
  }

  /// The nursery and its reserve share all that is free, and all that the heap has yet to grow into.
  size_t nursery_goal() const {
    size_t room = sizing_.max() - std::min(space_.line_bytes(), sizing_.max());
    auto bytes = static_cast<size_t>(static_cast<double>(room) / (1 + reserve_));
    if (size_t most = heap_.settings.integer(kMaxNurserySize)) bytes = std::min(bytes, most);
    return std::max(bytes, heap_.settings.integer(kNurserySize));
  }

  void size_nursery(size_t wanted_bytes) {
    size_t goal = nursery_goal();
    size_t in_blocks = std::min(align_up(goal, space_.block_bytes()), space_.free_block_bytes());
    space_.limit_young_blocks(in_blocks);

    // If the mature space has most of the room in its holes, new objects have to go there too, and stay.
    bool recycles = in_blocks < goal / 2 || !space_.has_free_blocks_for(std::max(wanted_bytes, kWordBytes));
    space_.set_recycling(recycles);
    size_t in_holes = recycles ? space_.unused_hole_bytes() : 0;

    nursery_bytes_ = in_holes + in_blocks;
    if (!heap_.journal.pause().kind) return;
    heap_.journal.explain(
        fmt::format("Nursery of {}K, of which {}K is in holes", nursery_bytes_ >> 10, in_holes >> 10));
  }

  size_t young_capacity() const override { return nursery_bytes_; }

  double reserve_ = 1;  ///< The room for survivors, as a share of the nursery.
  size_t nursery_bytes_ = 0;
};

const Registration<GenImmix> kGenImmix({.name = "gen-immix",
                                        .summary = "Copies the survivors of a nursery into an Immix space",
                                        .options = Immix::options({kFullCollectionPercent, kNurserySize,
                                                                   kMaxNurserySize})});

}  // namespace
}  // namespace gc
