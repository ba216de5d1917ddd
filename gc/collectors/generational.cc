// Generational collection (Ungar, 1984), with the policies of HotSpot's Serial collector. Most objects die young, so
// most collections copy only the young generation, and take the old objects on dirty cards as further roots.
// When the old generation fills, the whole heap is marked and compacted.

#include <fmt/core.h>

#include "gc/generations/old_generation.h"
#include "gc/generations/options.h"
#include "gc/generations/tenuring.h"
#include "gc/generations/young_generation.h"
#include "gc/heap/collector.h"
#include "gc/tracing/compactor.h"
#include "gc/tracing/evacuator.h"

namespace gc {
namespace {

class Generational final : public Collector {
 public:
  explicit Generational(HeapContext& heap)
      : Collector(heap),
        young_(heap),
        old_(heap, young_.begin(), std::max(heap.settings.initial_heap(), young_.capacity()) - young_.capacity()),
        compactor_(heap),
        threshold_(heap),
        pretenure_bytes_(heap.settings.integer(kPretenureSize)) {
    // What a pause may be the first to touch gets huge pages only from prepare(). A short program needs none at all.
    Address little_used = std::min(young_.eden().top() + kHugePageBytes, heap.range().end);
    use_small_pages({heap.range().begin, little_used});
    use_small_pages(young_.to_space().range());
  }

  Address allocate(LocalAllocator& local, size_t bytes) override {
    if (old_is_full_) {
      Address memory = young_.eden().allocate(local, bytes);
      return memory != nullptr ? memory : old_.allocate(bytes);
    }
    return starts_old(bytes) ? old_.allocate(bytes) : young_.eden().allocate(local, bytes);
  }

  bool should_collect_young() override {
    if (promotion_is_safe()) return true;
    std::string reason = old_is_full_ ? "is full"
                                      : fmt::format("has {}K of room, and {}K may be promoted",
                                                    old_.room().size() >> 10, likely_promotion() >> 10);
    heap_.journal.explain("No young collection: the old generation " + reason);
    return false;
  }

  bool collect_young() override {
    Journal& journal = heap_.journal;
    BumpSpace& to_space = young_.to_space();
    AgeTable ages{};
    Evacuator evacuator(
        heap_, young_.condemned(),
        SurvivorOrOld{to_space.range(), old_.room(), threshold_.age(), &ages, old_.starts(), card_marker()});

    size_t dirty_cards = old_.cards().take_dirty(old_.space().used());
    journal.phase("Evacuate from roots", [&] { heap_.trace_roots(evacuator); });
    journal.phase("Evacuate from dirty cards",
                  [&] { old_.cards().scan_taken(old_.starts(), heap_.types.entries(), evacuator); });
    journal.phase("Process references", [&] { heap_.finish_trace(evacuator); });

    Address old_top = evacuator.destination().old.begin;
    promoted_.sample(old_top - old_.space().top());
    bool old_grew = old_.fill_to(old_top);
    to_space.set_top(evacuator.destination().survivor.begin);
    survivor_bytes_ = to_space.used().size();
    journal.set_surviving_bytes(survivor_bytes_ + promoted_.last());
    journal.note("gc,ergo", LogLevel::debug,
                 fmt::format("{} dirty cards, {}K promoted", dirty_cards, promoted_.last() >> 10));

    if (!evacuator.left_in_place().empty()) {
      journal.explain("Promotion failed: a full collection must follow");
      return false;
    }
    threshold_.update(ages, to_space.capacity());
    young_.flip();
    if (old_grew) journal.explain("The old generation had to grow: a full collection decides its size");
    return !old_grew;
  }

  void collect(size_t wanted_bytes) override {
    bool replaces_young_collection = !promotion_is_safe();
    old_.cards().clean(old_.space().used());
    auto [filled, overflow] = compactor_.collect(used_ranges(), old_.reserved(), old_.starts());
    old_.fill_to(filled.end);
    if (replaces_young_collection) reconsider_promotion();
    // Any old object may point at those that had to stay young.
    if (!overflow.empty()) old_.cards().dirty(filled);

    size_t wanted_in_old = starts_old(wanted_bytes) || !overflow.empty() ? wanted_bytes : 0;
    old_.resize(wanted_in_old);
    bool only_fits_young = wanted_in_old > old_.space().unused().size() && wanted_in_old < young_.max_capacity();
    old_is_full_ = !overflow.empty() || only_fits_young;
    young_.reset(old_.space().capacity(), overflow.size(), old_is_full_);
  }

  /// As eden fills, takes the page faults of the next collection, on the guess that it will be like the last.
  void prepare() override {
    const BumpSpace& eden = young_.eden();
    if (promotion_is_safe()) {
      young_.to_space().populate(eden.in_step_with_use(survivor_bytes_), heap_.huge_pages);
      old_.populate(eden.in_step_with_use(promoted_.last()), heap_.huge_pages);
    } else if (!tables_are_ready_ && eden.used().size() > eden.capacity() / 2) {
      compactor_.populate_tables(old_.space().used());
      compactor_.populate_tables({young_.begin(), young_.begin() + young_.capacity()});
      tables_are_ready_ = true;
    }
  }

  BarrierKind barrier_kind() const override { return BarrierKind::card; }
  CardMarker card_marker() const override { return old_.cards().marker(); }

  std::vector<Pool> pools() const override { return {young_.eden_pool(), young_.survivor_pool(), old_.pool()}; }

  std::vector<PauseTotal> pause_kinds() const override {
    return {{.name = "Copy", .kind = kYoungPause}, {.name = "MarkSweepCompact", .kind = kFullPause}};
  }

  Range allocation_around(Ref object) const override {
    return old_.reserved().contains(object) ? old_.space().allocation_around(object) : young_.allocation_around(object);
  }

  const char* check_slot(const Ref& slot) const override {
    return old_.cards().misses(slot) ? "is young, but the card of the old slot that holds it is clean" : nullptr;
  }

 private:
  bool starts_old(size_t bytes) const {
    return bytes > young_.eden().capacity() || (pretenure_bytes_ != 0 && bytes >= pretenure_bytes_);
  }

  size_t likely_promotion() const { return std::min(promoted_.padded(), young_.used_bytes()); }

  /// The promotion guarantee. It is a guess: if it is wrong, the young collection fails and a full one follows.
  bool promotion_is_safe() const { return !old_is_full_ && likely_promotion() <= old_.room().size(); }

  /// Learns what the young collection would have promoted, or one burst of promotion could rule them out for ever.
  void reconsider_promotion() {
    size_t survivors = 0;
    for (Range used : young_.used_ranges()) survivors += compactor_.live_bytes(used);
    if (survivors <= young_.to_space().capacity()) {
      promoted_ = {};
    } else {
      promoted_.sample(survivors - young_.to_space().capacity());
    }
  }

  std::array<Range, 4> used_ranges() const {
    auto [low, eden, high] = young_.used_ranges();
    return {old_.space().used(), low, eden, high};
  }

  YoungGeneration young_;
  OldGeneration old_;
  Compactor compactor_;
  TenuringThreshold threshold_;
  size_t pretenure_bytes_;
  PaddedAverage promoted_;
  size_t survivor_bytes_ = 0;
  bool old_is_full_ = false;  ///< Then objects go wherever there is room, until a full collection.
  bool tables_are_ready_ = false;
};

const Registration<Generational> kGenerational({
    .name = "generational",
    .summary = "Copies the young generation, and marks and compacts the old one",
    .options = {kNewRatio, kNewSize, kMaxNewSize, kSurvivorRatio, kTargetSurvivorPercent, kMaxTenuringThreshold,
                kPretenureSize, kMinFreePercent, kMaxFreePercent},
    .alias = "UseSerialGC",
});

}  // namespace
}  // namespace gc
