// Epsilon allocates until the heap is full, and never collects. It shows what a program costs with no collector.

#include "gc/heap/collector.h"
#include "gc/heap/pinning.h"
#include "gc/spaces/bump_space.h"

namespace gc {
namespace {

class Epsilon final : public Collector, public Pinning {
 public:
  explicit Epsilon(HeapContext& heap) : Collector(heap), space_(heap.range()) {}

  Address allocate(LocalAllocator& local, size_t bytes) override { return space_.allocate(local, bytes); }

  void collect(size_t /*wanted_bytes*/) override {}

  std::vector<Pool> pools() const override {
    size_t used = space_.used().size();
    return {{"Epsilon Heap", {used, std::max(used, heap_.settings.initial_heap()), space_.capacity()}}};
  }

  Range allocation_around(Ref object) const override { return space_.allocation_around(object); }

  void survey(Survey& survey) const override {
    Range committed{space_.range().begin, space_.range().begin + pools()[0].usage.committed};
    survey.area({"Heap", Area::Kind::general, committed, space_.used().size()});
  }

 private:
  BumpSpace space_;
};

const Registration<Epsilon> kEpsilon(
    {.name = "epsilon", .summary = "Never collects", .alias = "UseEpsilonGC", .collects = false});

}  // namespace
}  // namespace gc
