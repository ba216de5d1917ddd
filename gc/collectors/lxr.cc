// LXR (Zhao, Blackburn and McKinley, PLDI 2022): reference counting on an Immix heap. Short, regular pauses apply the
// increments, and so find the young objects that have survived. The decrements run beside the program. What counting
// cannot free is left to a snapshot trace, whose last pause also evacuates sparse blocks. The pauses are in capitals:
//
//     counting:   COUNT -> decrements -> COUNT -> decrements -> COUNT -> decrements -> COUNT -> ...
//                   |                                             |
//     tracing:    start -> marking ----------------------------> finish, evacuate -> sweeping -> resetting
//
// One barrier serves all of it. It logs a counted slot's first write after a pause. The old value is a decrement and
// belongs to the snapshot. The value at the next pause is an increment, and may belong in the remembered set.

#include <fmt/core.h>

#include "gc/collectors/immix.h"
#include "gc/counting/decrements.h"
#include "gc/counting/options.h"
#include "gc/counting/triggers.h"
#include "gc/heap/concurrent_collection.h"
#include "gc/heap/watcher.h"

namespace gc {
namespace {

class FieldLoggingBarrier final : public MarkingBarrier {
 public:
  FieldLoggingBarrier(SlotLog& slots, MarkingLog& snapshot) : MarkingBarrier(snapshot), slots_(slots) {}

  void before_write(Ref object, std::span<Ref> slots) override {
    slots_.record(object, slots, [this](Ref old_value) { keep_alive(old_value); });
  }

  void flush() override {
    slots_.flush();
    MarkingBarrier::flush();
  }

 private:
  SlotLog::Buffer slots_;
};

class Lxr final : public Immix, public ConcurrentCollection, public EagerFreeing {
 public:
  explicit Lxr(HeapContext& heap)
      : Immix(heap),
        counted_(heap, space_),
        trace_(heap, counted_),
        sparse_(heap, counted_),
        decrements_(heap, counted_, trace_),
        triggers_(heap, counted_) {}

  Address allocate(LocalAllocator& local, size_t bytes) override {
    Address object = Immix::allocate(local, bytes);
    if (object == nullptr) wanted_bytes_ = bytes;
    return object;
  }

  WantedPause wanted_pause() const override {
    if (phase_ == Phase::marked) return {kCountPause, "End of Marking"};
    if (phase_ == Phase::idle && is_trace_requested_) return {kCountPause, kRequested};
    std::string_view cause = triggers_.cause_to_pause();
    return cause.empty() ? WantedPause{} : WantedPause{kCountPause, cause};
  }

  void pause() override { count(); }
  bool should_collect_young() override { return true; }

  /// For when memory has run out. If the pause frees too little, the concurrent work cannot wait.
  bool collect_young() override {
    count();
    size_t wanted_bytes = wanted_bytes_.exchange(0);
    if (has_room_for(wanted_bytes)) return true;
    if (space_.capacity() < sizing_.max()) adapt_capacity(wanted_bytes);
    if (has_room_for(wanted_bytes)) return true;
    heap_.journal.explain("Too little is free: the concurrent work is done in this pause");
    heap_.journal.phase("Finish concurrent work", [&] { finish_concurrent_work(); });
    return has_room_for(wanted_bytes);
  }

  /// The last resort is Immix's collection.
  void collect(size_t wanted_bytes) override {
    size_t used_before = space_.live_bytes() + counted_.take_young_bytes();
    trace_.abort();
    sparse_.forget();
    decrements_.forget();
    space_.set_recycling(true);
    Immix::collect(wanted_bytes);
    heap_.journal.phase("Recount", [&] { counted_.recount(); });
    counted_.add_to(Figure::reclaimed_by_full, used_before - std::min(used_before, space_.live_bytes()));
    triggers_.note_full_collection();
    phase_ = Phase::idle;
  }

  bool has_work() const override {
    Phase phase = phase_;
    return decrements_.has_work() || (phase == Phase::marked ? trace_.marker.has_work() : phase != Phase::idle);
  }

  /// Decrements come first, since they free memory at once.
  void step(Budget& budget) override {
    if (decrements_.has_work()) {
      decrements_.step(budget);
    } else if (trace_.marker.is_marking()) {
      if (trace_.marker.step(budget) && sparse_.find_slots(budget) && !trace_.marker.fetch_buffers()) {
        phase_ = Phase::marked;
      }
    } else if (phase_ == Phase::sweeping) {
      if (trace_.sweep(budget)) phase_ = Phase::swept;
    } else if (phase_ == Phase::swept) {
      finish_sweeping();
    } else if (trace_.reset(budget)) {
      heap_.journal.end_cycle();
      phase_ = Phase::idle;
    }
  }

  void request_cycle(const Cause& /*cause*/) override {
    if (phase_ == Phase::idle) is_trace_requested_ = true;
  }

  bool is_behind() const override { return triggers_.is_running_out(); }
  double work_per_byte() const override { return triggers_.work_per_byte(); }

  BarrierKind barrier_kind() const override { return BarrierKind::field_log; }
  FastPaths fast_paths() const override {
    return {.is_marking = trace_.marker.is_logging(), .log_bits = counted_.log.bits()};
  }
  std::unique_ptr<SlowPaths> new_slow_paths(Mutator& /*mutator*/) override {
    return std::make_unique<FieldLoggingBarrier>(counted_.log, trace_.marker.log());
  }

  std::vector<PauseTotal> pause_kinds() const override {
    return {{.name = "LXR Counting", .kind = kCountPause}, {.name = "LXR Full"}};
  }

  bool has_freed(Ref survivor) const override { return !counted_.is_counted(survivor); }
  const char* check_slot(const Ref& slot) const override { return counted_.check_slot(slot); }
  const ConcurrentMarker* active_marker() const override {
    return trace_.marker.is_marking() ? &trace_.marker : nullptr;
  }

  void survey(Survey& survey) const override {
    space_.survey(survey, Area::Kind::eden, Area::Kind::old);
    if (!survey.wants_details()) return;
    survey.reference_counts([this](Ref object) { return counted_.counts().count_of(object); });
    counted_.log.survey(survey);
    decrements_.survey(survey);
    sparse_.survey(survey);
  }

 private:
  /// Of the trace. In `marked` it waits for its last pause, and in `swept` for the blocks of the dead to be recycled.
  enum class Phase : uint8_t { idle, marking, marked, sweeping, swept, resetting };

  // A pause.

  /// All increments come first, so a count that falls to zero stays there.
  void count() {
    trace_.note_pause();
    decrements_.release_held();
    increment();
    if (phase_ == Phase::marked) phase_ = trace_.marker.try_to_drain() ? finish_trace() : Phase::marking;
    heap_.journal.phase("Free young blocks", [&] { counted_.sweep_new_blocks(); });
    heap_.journal.phase("Decrement", [&] { decrement(); });
    plan();
  }

  void increment() {
    Increments increments(heap_, counted_, trace_, sparse_);
    heap_.journal.phase("Increment", [&] {
      heap_.trace_roots(increments);
      increments.add_logged_slots();
      increments.drain();
    });
    heap_.journal.phase("Process references",
                        [&] { counted_.hand_over_references([&] { heap_.finish_trace(increments); }); });
    size_t young_bytes = counted_.take_young_bytes();
    triggers_.note_pause(young_bytes, increments.survivors());
    increments.report(young_bytes);
    decrements_.add_old_values();
  }

  void decrement() {
    decrements_.free_released();
    if (!heap_.settings.flag(kLazyDecrements)) decrements_.finish();
    decrements_.settle_weak_roots();
  }

  void plan() {
    if (std::exchange(knows_live_heap_, false)) adapt_capacity(0);
    if (phase_ == Phase::idle) consider_trace();
    if (triggers_.is_running_out()) adapt_capacity(0);
    space_.set_recycling(triggers_.mutators_need_holes());
  }

  void adapt_capacity(size_t wanted_bytes) {
    size_t before = space_.capacity();
    resize(wanted_bytes);
    if (space_.capacity() != before) triggers_.plan_trace();
  }

  // A trace.

  void consider_trace() {
    std::string_view cause = heap_.settings.flag(kSnapshotTrace) ? triggers_.cause_to_trace() : "";
    if (is_trace_requested_.exchange(false)) cause = "it was requested";
    if (cause.empty()) return;
    heap_.journal.explain(fmt::format("A trace starts, because {}", cause));
    heap_.journal.phase("Start marking", [&] { start_trace(); });
  }

  void start_trace() {
    heap_.journal.pause().starts_cycle = true;
    heap_.journal.pause().variant = "Concurrent Start";
    heap_.journal.begin_cycle("Concurrent Mark Cycle");
    heap_.journal.begin_concurrent_phase("Concurrent Mark");
    if (heap_.settings.flag(kMatureEvacuation) && finds_fragmentation(sparse_.hole_bytes())) {
      sparse_.choose(triggers_.evacuation_limit());
    }
    trace_.start();
    triggers_.note_trace_start();
    phase_ = Phase::marking;
  }

  Phase finish_trace() {
    heap_.journal.pause().variant = "Final Mark";
    heap_.journal.phase("Finish marking", [&] {
      trace_.finish();
      decrements_.for_each_list([this](std::vector<Ref>& objects) { trace_.leave_to_sweep(objects); });
    });
    if (sparse_.are_chosen()) {
      heap_.journal.phase("Evacuate sparse blocks", [&] { sparse_.evacuate(trace_, decrements_); });
    }
    heap_.journal.begin_concurrent_phase("Concurrent Sweep");
    return Phase::sweeping;
  }

  void finish_sweeping() {
    counted_.add_to(Figure::reclaimed_by_trace, trace_.freed_bytes());
    triggers_.note_trace(trace_.freed_bytes());
    knows_live_heap_ = true;
    heap_.journal.begin_concurrent_phase("Concurrent Reset");
    phase_ = Phase::resetting;
  }

  // When memory has run out.

  void finish_concurrent_work() {
    decrements_.finish();
    decrements_.settle_weak_roots();
    // A trace that this very pause began would cost as much as a full collection, and free less.
    if (heap_.journal.pause().starts_cycle) return;
    for (Budget all = Budget::unlimited(); phase_ != Phase::idle;) {
      if (phase_ == Phase::marked) {
        phase_ = finish_trace();
        counted_.sweep_new_blocks();
      }
      step(all);
    }
  }

  /// A heap that is all but full gets full collections, so that it can give up.
  bool has_room_for(size_t bytes) const {
    constexpr size_t kLeastShare = 32;
    return triggers_.free_bytes() >= space_.capacity() / kLeastShare && space_.has_room_for(bytes);
  }

  bool evacuates_young_blocks() const override { return true; }
  /// The next snapshot trace picks its own sparse blocks.
  void plan_after_full(size_t /*wanted_bytes*/, size_t /*skipped_hole_bytes*/) override {}

  CountedSpace counted_;
  SnapshotTrace trace_;
  SparseBlocks sparse_;
  Decrements decrements_;
  Triggers triggers_;
  std::atomic<Phase> phase_{Phase::idle};
  std::atomic<bool> is_trace_requested_{false};
  std::atomic<size_t> wanted_bytes_{0};  ///< By the last allocation that failed.
  bool knows_live_heap_ = false;         ///< A trace has ended since the last pause.
};

const Registration<Lxr> kLxr({.name = "lxr",
                              .summary = "Counts references in short pauses, with a concurrent trace for cycles",
                              .options = Immix::options({kYoungEvacuation, kHolesFirst, kLazyDecrements, kSnapshotTrace,
                                                         kMatureEvacuation, kSurvivorLimit, kIncrementLimit,
                                                         kWastagePercent, kIncremental, kConcurrentThreads})});

}  // namespace
}  // namespace gc
