// Semispace copying (Fenichel and Yochelson, 1969). Objects are allocated in one half of the heap. A collection
// copies the live ones to the other half, and the halves change roles. It costs nothing for a dead object.

#include "gc/heap/collector.h"
#include "gc/spaces/bump_space.h"
#include "gc/spaces/sizing.h"
#include "gc/tracing/evacuator.h"

namespace gc {
namespace {

/// The Destination of an Evacuator.
struct ToSpace {
  Range free;

  Address place(Header& /*header*/, size_t bytes) { return bump(free, bytes); }
  void record(Ref& /*slot*/, Ref /*copy*/) {}
};

class Copying final : public Collector {
 public:
  explicit Copying(HeapContext& heap)
      : Collector(heap), sizing_(heap, heap.settings.initial_heap() / 2, heap.settings.max_heap() / 2) {
    Address first = heap.range().begin;
    Address second = first + sizing_.max();
    from_->reset({first, first + sizing_.initial()});
    to_->reset({second, second + sizing_.initial()});
    // The first collection is the first to touch it.
    use_small_pages(to_->range());
  }

  Address allocate(LocalAllocator& local, size_t bytes) override { return from_->allocate(local, bytes); }

  void collect(size_t wanted_bytes) override {
    Evacuator evacuator(heap_, from_->used(), ToSpace{to_->range()});
    heap_.journal.phase("Copy live objects", [&] { heap_.trace(evacuator); });
    to_->set_top(evacuator.destination().free.begin);

    heap_.poison(from_->used());
    from_->clear();
    std::swap(from_, to_);

    last_survivors_ = from_->used().size();
    size_t capacity = sizing_.next_capacity(from_->capacity(), last_survivors_, wanted_bytes);
    for (BumpSpace& half : halves_) half.resize(capacity);
    if (heap_.huge_pages) use_huge_pages(from_->range());
  }

  /// The next collection will likely copy as much as the last, and should not have to fault that memory in.
  void prepare() override { to_->populate(from_->in_step_with_use(last_survivors_), heap_.huge_pages); }

  std::vector<Pool> pools() const override {
    return {{"Semispace", {from_->used().size(), from_->capacity(), sizing_.max()}}};
  }

  std::optional<size_t> hole_bytes() const override { return 0; }

  Range allocation_around(Ref object) const override { return from_->allocation_around(object); }

  void survey(Survey& survey) const override {
    survey.area(from_->area("From-space", Area::Kind::general));
    survey.area(to_->area("To-space", Area::Kind::survivor));
  }

 private:
  Sizing sizing_;
  std::array<BumpSpace, 2> halves_;
  BumpSpace* from_ = &halves_[0];
  BumpSpace* to_ = &halves_[1];
  size_t last_survivors_ = 0;
};

const Registration<Copying> kCopying({.name = "copying",
                                      .summary = "Copies between two semispaces",
                                      .options = {kMinFreePercent, kMaxFreePercent}});

}  // namespace
}  // namespace gc
