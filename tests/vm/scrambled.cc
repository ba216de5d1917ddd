// A mark-compact collector whose slots hold references in a form that only its barriers can read or write. A host that
// goes around its Mutator anywhere gets a wild address, or leaves a plain reference that the next collection finds.

#include <stdexcept>

#include "gc/heap/collector.h"
#include "gc/spaces/bump_space.h"
#include "gc/tracing/compactor.h"

namespace gc {
namespace {

/// No test's heap reaches the upper half of all references.
constexpr uint8_t kTopBit = 31;
constexpr std::array<uint8_t, 2> kIsScrambled = {0, 1};

bool is_scrambled(Ref value) { return kIsScrambled[static_cast<uint32_t>(value) >> kTopBit] != 0; }
Ref toggled(Ref value) { return static_cast<Ref>(static_cast<uint32_t>(value) ^ 0xD5555555); }

class Scrambling final : public SlowPaths {
  Ref stored_form(Ref value) override { return toggled(value); }
  Ref load(Ref& /*slot*/, Ref stored) override { return toggled(stored); }
};

class Scrambled final : public Collector {
 public:
  explicit Scrambled(HeapContext& heap) : Collector(heap), space_(heap.range()), compactor_(heap, one_worker_) {}

  Address allocate(LocalAllocator& local, size_t bytes) override { return space_.allocate(local, bytes); }

  void collect(size_t /*wanted_bytes*/) override {
    // A thread's own roots are plain, and must stay so.
    std::vector<bool> were_scrambled;
    for_each_root([&](Ref& root) {
      were_scrambled.push_back(is_scrambled(root));
      if (is_scrambled(root)) root = toggled(root);
    });
    for_each_field([](Ref& field) {
      if (!is_scrambled(field)) throw std::logic_error("a reference was stored with no barrier");
      field = toggled(field);
    });
    space_.set_top(compactor_.collect(std::array{space_.used()}, space_.range()).filled.end);
    for_each_field([](Ref& field) { field = toggled(field); });
    for_each_root([&, index = size_t{0}](Ref& root) mutable {
      if (were_scrambled[index++] && root != Ref::null) root = toggled(root);
    });
  }

  BarrierKind barrier_kind() const override { return BarrierKind::load; }
  FastPaths fast_paths() const override {
    return {.is_marking = true, .load_check = {true, kTopBit, kIsScrambled.data()}};
  }
  std::unique_ptr<SlowPaths> new_slow_paths(Mutator& /*mutator*/) override { return std::make_unique<Scrambling>(); }

  std::vector<Pool> pools() const override {
    return {{"Heap", {space_.used().size(), space_.capacity(), space_.capacity()}}};
  }
  Range allocation_around(Ref object) const override { return space_.allocation_around(object); }

 private:
  void for_each_root(auto visit) {
    EachSlot each(visit);
    heap_.visit_roots(each);
    heap_.visit_weak_roots(each);
  }

  /// Of dead objects too, unless it is null.
  void for_each_field(auto visit) {
    for (Address next = space_.range().begin; next < space_.top(); next += heap_.types.size_of(ref_at(next))) {
      for_each_slot(ref_at(next), heap_.types.of(ref_at(next)), [&](Ref& field) {
        if (field != Ref::null) visit(field);
      });
    }
  }

  BumpSpace space_;
  Workers one_worker_{heap_, 1};
  Compactor compactor_;
};

const Registration<Scrambled> kScrambled({.name = "scrambled", .summary = "Stores references scrambled"});

}  // namespace
}  // namespace gc
