// Sliding mark-compact. A collection marks the live objects and slides them to the bottom of the heap, in order.
// An object's new address is the sum of the live words below it, which the mark bitmap gives (Kermany and Petrank,
// 2006). It needs no copy reserve and leaves no fragments, so it runs in the smallest heap.

#include <utility>

#include "gc/heap/collector.h"
#include "gc/spaces/bump_space.h"
#include "gc/spaces/sizing.h"
#include "gc/tracing/compactor.h"
#include "gc/tracing/lifetimes.h"

namespace gc {
namespace {

class MarkCompact final : public Collector {
 public:
  explicit MarkCompact(HeapContext& heap)
      : Collector(heap),
        sizing_(heap, heap.settings.initial_heap(), heap.settings.max_heap()),
        space_({heap.range().begin, heap.range().begin + sizing_.initial()}),
        one_worker_(heap, 1),
        compactor_(heap, one_worker_) {
    heap.pretoucher.expect(compactor_.table_pages({space_.range()}), space_.capacity());
  }

  Address allocate(LocalAllocator& local, size_t bytes) override { return space_.allocate(local, bytes); }

  void collect(size_t wanted_bytes) override {
    auto [marking, computing, updating, relocating] = Compactor::kSerialPhases;
    std::array objects{space_.used()};
    Range live;
    heap_.journal.phase(marking, [&] { compactor_.mark(objects); });
    heap_.journal.phase(computing, [&] { live = compactor_.compute_addresses(objects, space_.range()).filled; });
    heap_.journal.phase(updating, [&] { compactor_.update_roots(); });
    heap_.journal.phase(relocating, [&] { compactor_.relocate(); });

    record_lifetimes(compactor_, {std::exchange(survivors_end_, live.end), space_.top()}, heap_.journal);
    space_.set_top(live.end);
    space_.resize(sizing_.next_capacity(space_.capacity(), live.size(), wanted_bytes));
  }

  std::vector<Pool> pools() const override {
    return {{"Heap", {space_.used().size(), space_.capacity(), sizing_.max()}}};
  }

  std::optional<size_t> hole_bytes() const override { return 0; }

  Range allocation_around(Ref object) const override { return space_.allocation_around(object); }
  void survey(Survey& survey) const override { survey.area(space_.area("Heap", Area::Kind::general)); }

 private:
  Sizing sizing_;
  BumpSpace space_;
  Workers one_worker_;
  Compactor compactor_;
  Address survivors_end_ = space_.top();
};

const Registration<MarkCompact> kMarkCompact({.name = "mark-compact",
                                              .summary = "Marks, then slides objects together",
                                              .options = {kMinFreePercent, kMaxFreePercent}});

}  // namespace
}  // namespace gc
