// A concurrent mark-sweep collector that marks a snapshot of the heap (Yuasa, 1990).

#include "gc/heap/collector.h"
#include "gc/heap/concurrent_collection.h"
#include "gc/heap/pinning.h"
#include "gc/spaces/free_list_space.h"
#include "gc/tracing/concurrent_marker.h"
#include "gc/tracing/marker.h"

namespace gc {
namespace {

class DeletionBarrier final : public SlowPaths {
 public:
  explicit DeletionBarrier(MarkingLog& log) : log_(log) {}

  void before_write(Ref /*object*/, std::span<Ref> slots) override {
    for (Ref& slot : slots) keep_alive(load_raw(slot));
  }

  void keep_alive(Ref object) override {
    if (object != Ref::null) buffer_.push_back(object);
    if (buffer_.size() == kBufferLength) flush();
  }

  void flush() override {
    log_.add(buffer_);
    buffer_.clear();
  }

 private:
  static constexpr size_t kBufferLength = 256;

  MarkingLog& log_;
  std::vector<Ref> buffer_;
};

class Snapshot final : public Collector, public ConcurrentCollection, public Pinning {
 public:
  explicit Snapshot(HeapContext& heap)
      : Collector(heap), space_(heap, heap.range(), heap.range().size(), FreeListSpace::Marking::concurrent) {
    become_idle();
  }

  Address allocate(LocalAllocator& local, size_t bytes) override { return space_.allocate(local, bytes); }
  Range allocation_around(Ref object) const override { return space_.allocation_around(object); }
  std::vector<Pool> pools() const override { return {{"Heap", {used_bytes(), space_.capacity(), space_.capacity()}}}; }

  BarrierKind barrier_kind() const override { return BarrierKind::marking; }
  FastPaths fast_paths() const override { return {.is_marking = marker_.is_marking()}; }
  std::unique_ptr<SlowPaths> new_slow_paths(Mutator& /*mutator*/) override {
    return std::make_unique<DeletionBarrier>(marker_.log());
  }

  WantedPause wanted_pause() const override {
    if (phase_ == Phase::idle && space_.handed_out_bytes() >= next_cycle_at_) return {kInitialMarkPause, "Occupancy"};
    if (phase_ == Phase::marked) return {kRemarkPause, "End of Marking"};
    return {};
  }

  void pause() override {
    if (phase_ == Phase::idle) {
      heap_.journal.begin_cycle("Concurrent Cycle");
      marker_.start(space_.start_concurrent_marking(/*allocate_black=*/true), {{&heap_end_, 1}}, Logging::old_values);
      marker_.shade_roots();
      heap_.journal.begin_concurrent_phase("Concurrent Mark");
      phase_ = Phase::marking;
    } else {
      marker_.finish();
      space_.finish_concurrent_marking();
      heap_.journal.set_surviving_bytes(marker_.marked_bytes());
      heap_.journal.begin_concurrent_phase("Concurrent Sweep");
      phase_ = Phase::sweeping;
    }
  }

  bool has_work() const override { return phase_ == Phase::marking || phase_ == Phase::sweeping; }

  void step(Budget& budget) override {
    if (phase_ == Phase::marking) {
      if (marker_.step(budget)) phase_ = Phase::marked;
    } else if (space_.free_empty_spans(budget) && space_.clear_spare_marks(budget)) {
      heap_.journal.end_cycle();
      become_idle();
    }
  }

  void request_cycle(const Cause& /*cause*/) override { next_cycle_at_ = 0; }
  bool should_stall() const override { return phase_ != Phase::idle; }

  void collect(size_t /*wanted_bytes*/) override {
    marker_.abort();
    Marker marker(heap_, space_.start_marking(), Marker::Words::first);
    heap_.trace(marker);
    space_.start_sweeping();
    become_idle();
  }

  std::vector<PauseTotal> pause_kinds() const override {
    return {{.name = "Full", .kind = kFullPause}, {.name = "Cycles", .kind = kRemarkPause}};
  }

  const ConcurrentMarker* active_marker() const override { return marker_.is_marking() ? &marker_ : nullptr; }
  void survey(Survey& survey) const override { space_.survey(survey, Area::Kind::general); }

 private:
  enum class Phase : uint8_t { idle, marking, marked, sweeping };

  size_t used_bytes() const { return std::min(space_.used_bytes(), space_.capacity()); }

  void become_idle() {
    next_cycle_at_ = space_.handed_out_bytes() + (space_.capacity() - used_bytes()) / 2;
    phase_ = Phase::idle;
  }

  FreeListSpace space_;
  ConcurrentMarker marker_{heap_};
  Ref heap_end_ = ref_at(heap_.range().end);
  std::atomic<Phase> phase_{Phase::idle};
  std::atomic<size_t> next_cycle_at_{0};  ///< In bytes handed out since the run began.
};

const Registration<Snapshot> kSnapshot({.name = "snapshot",
                                        .summary = "Marks a snapshot while the program runs",
                                        .options = {kIncremental, kConcurrentThreads}});

}  // namespace
}  // namespace gc
