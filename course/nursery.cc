// A generational collector with a card table. A young collection promotes all that is alive in the nursery.

#include "gc/barriers/card_table.h"
#include "gc/heap/collector.h"
#include "gc/spaces/bump_space.h"
#include "gc/tracing/compactor.h"
#include "gc/tracing/evacuator.h"

namespace gc {
namespace {

class Nursery final : public Collector {
 public:
  explicit Nursery(HeapContext& heap)
      : Collector(heap),
        young_({heap.range().end - heap.range().size() / 8, heap.range().end}),
        old_({heap.range().begin, young_.range().begin}),
        cards_(heap.range(), young_.range().begin, heap.tables),
        starts_(heap.range(), heap.tables, "object starts") {}

  Address allocate(LocalAllocator& local, size_t bytes) override {
    if (bytes <= young_.capacity() / 2) return young_.allocate(local, bytes);
    Address memory = old_.allocate(bytes);
    if (memory != nullptr) ObjectStarts(starts_).record(memory, bytes);
    return memory;
  }

  std::vector<Pool> pools() const override {
    return {{"Young", {young_.used().size(), young_.capacity(), young_.capacity()}, PoolRole::eden},
            {"Old", {old_.used().size(), old_.capacity(), old_.capacity()}}};
  }

  Range allocation_around(Ref object) const override {
    return (old_.range().contains(object) ? old_ : young_).allocation_around(object);
  }

  BarrierKind barrier_kind() const override { return BarrierKind::card; }
  FastPaths fast_paths() const override { return {.cards = cards_.marker()}; }

  bool should_collect_young() override { return old_.unused().size() >= young_.used().size(); }

  bool collect_young() override {
    Evacuator evacuator(heap_, young_.used(), Promotion{old_.unused(), ObjectStarts(starts_)});
    heap_.journal.phase("Scan cards", [&] {
      for (size_t card : cards_.take_dirty(old_.used())) scan_card(card, evacuator);
    });
    heap_.journal.phase("Promote", [&] { heap_.trace(evacuator); });
    Range promoted{old_.top(), evacuator.destination().free.begin};
    heap_.journal.set_surviving_bytes(promoted.size());
    old_.set_top(promoted.end);
    young_.clear();
    return true;
  }

  void collect(size_t /*wanted_bytes*/) override {
    auto [filled, overflow] =
        compactor_.collect(std::array{old_.used(), young_.used()}, old_.range(), ObjectStarts(starts_));
    old_.set_top(filled.end);
    young_.set_top(young_.range().begin + overflow.size());
    cards_.clean(old_.range());
    if (!overflow.empty()) cards_.dirty(old_.used());
  }

  std::vector<PauseTotal> pause_kinds() const override {
    return {{.name = "Promotion", .kind = kYoungPause}, {.name = "Compaction", .kind = kFullPause}};
  }

  const char* check_slot(const Ref& slot) const override {
    return cards_.misses(slot) ? "is young, but the old slot that holds it is on a clean card" : nullptr;
  }

  void survey(Survey& survey) const override {
    survey.area(old_.area("Old", Area::Kind::old));
    survey.area(young_.area("Young", Area::Kind::eden));
    cards_.survey(survey, old_.used());
  }

 private:
  struct Promotion {
    Range free;
    ObjectStarts starts;

    Address place(Header& /*header*/, size_t bytes) {
      starts.record(free.begin, bytes);
      return bump(free, bytes);
    }
    void record(Ref& /*slot*/, Ref /*copy*/) {}
  };

  void scan_card(size_t card, Tracer& tracer) {
    Address begin = block_start(card);
    Address end = std::min(begin + kBlockBytes, old_.top());
    for (Address next = address_of(ObjectStarts(starts_).first_object(card)); next < end;) {
      Ref object = ref_at(next);
      for_each_slot_between(object, heap_.types.of(object), std::max(begin, next) - next, end - next,
                            [&](Ref& slot) { tracer.trace_field(slot); });
      next += heap_.types.size_of(object);
    }
  }

  BumpSpace young_;
  BumpSpace old_;
  CardTable cards_;
  BlockTable<Ref> starts_;
  Workers one_worker_{heap_, 1};
  Compactor compactor_{heap_, one_worker_};
};

const Registration<Nursery> kNursery({.name = "nursery", .summary = "Promotes from a nursery, with a card table"});

}  // namespace
}  // namespace gc
