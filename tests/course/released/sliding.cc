// A sliding mark-compact collector, after the one in Lisp 2.

#include <cstring>
#include <map>

#include "gc/object/slots.h"
#include "gc/spaces/bump_space.h"
#include "gc/tracing/simple_collector.h"

namespace gc {
namespace {

class Sliding final : public SimpleCollector {
 public:
  explicit Sliding(HeapContext& heap) : SimpleCollector(heap), space_(heap.range()) {}

  Address allocate(LocalAllocator& local, size_t bytes) override { return space_.allocate(local, bytes); }

  std::vector<Pool> pools() const override {
    return {{"Heap", {.used = space_.used().size(), .committed = space_.capacity(), .max = space_.capacity()}}};
  }

  Range allocation_around(Ref object) const override { return space_.allocation_around(object); }

  void collect(size_t /*wanted_bytes*/) override {
    new_places_.clear();
    heap_.journal.phase("Mark", [&] { trace(); });
    heap_.journal.phase("Plan", [&] { plan(); });
    heap_.journal.phase("Update", [&] { update(); });
    heap_.journal.phase("Slide", [&] { slide(); });
  }

 private:
  Ref reach(Ref object) override {
    if (!new_places_.contains(object)) {
      new_places_[object] = object;
      scan_later(object);
    }
    return object;
  }

  Ref survivor(Ref object) const override { return new_places_.contains(object) ? object : Ref::null; }

  void plan() {
    new_top_ = space_.range().begin;
    for (auto& [object, place] : new_places_) {
      place = ref_at(new_top_);
      new_top_ += size_of(object);
    }
  }

  void update() {
    auto forward = [&](Ref& slot) {
      if (slot != Ref::null) slot = new_places_.at(slot);
    };
    EachSlot outside(forward);
    heap_.visit_outside_slots(outside);
    for (auto [object, place] : new_places_) for_each_slot(object, heap_.types.of(object), forward);
  }

  void slide() {
    for (auto [object, place] : new_places_) std::memmove(address_of(place), address_of(object), size_of(object));
    space_.set_top(new_top_);
  }

  BumpSpace space_;
  std::map<Ref, Ref> new_places_;  ///< Of the live objects, in address order.
  Address new_top_ = nullptr;
};

const Registration<Sliding> kSliding({.name = "sliding", .summary = "Marks, then slides objects down"});

}  // namespace
}  // namespace gc
