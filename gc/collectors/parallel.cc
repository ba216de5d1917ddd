// The throughput collector: HotSpot's Parallel Scavenge over Parallel Old. It is the generational collector with
// several threads in every pause (Flood et al., JVM 2001), and with spaces that resize themselves toward a goal.
//
// In scavenge() each worker takes dirty cards, and copies what they lead to into promotion buffers of its own. Workers
// race for an object with a compare-and-swap of its header, and one that runs out of edges steals another's. A full
// collection marks in the same way, and the workers then slide a stripe of the heap each.

#include "gc/collectors/generational.h"
#include "gc/generations/adaptive_sizing.h"
#include "gc/generations/options.h"

namespace gc {
namespace {

constexpr Option kParallelOld =
    flag_option("parallel_old", true, "Compacts on several threads; otherwise as Serial Old.", "UseParallelOldGC");

class Parallel final : public Generational {
 public:
  explicit Parallel(HeapContext& heap)
      : Generational(heap, choose_parts(heap.settings.flag(kParallelOld))),
        adapts_(heap.settings.flag(kAdaptiveSizing)),
        sizing_(heap, young_) {}

  /// An object of half of eden is not worth a collection, and would be promoted soon anyway.
  Address allocate(LocalAllocator& local, size_t bytes) override {
    Address memory = Generational::allocate(local, bytes);
    return memory == nullptr && bytes >= young_.sizes().eden / 2 ? old_->allocate(bytes) : memory;
  }

  bool collect_young() override {
    start_ms_ = heap_.journal.now_ms();
    Survivors survivors = scavenge(heap_, all_workers_, young_, *old_, sizing_.tenuring_threshold());
    old_needs_collecting_ = !finish_young_collection(survivors);
    return !old_needs_collecting_;
  }

  void collect(size_t wanted_bytes) override {
    start_ms_ = heap_.journal.now_ms();
    Cause& cause = heap_.journal.pause().cause;
    is_ergonomic_ =
        cause.is_allocation() && heap_.scope() == Scope::whole && (old_needs_collecting_ || !promotion_is_safe());
    if (is_ergonomic_) cause.text = "Ergonomics";
    old_needs_collecting_ = false;
    Generational::collect(wanted_bytes);
  }

 private:
  static Parts choose_parts(bool parallel_old) {
    Parts parts{.parallel_young = true,
                .young_names = {"PS Scavenge", "PS Eden Space", "PS Survivor Space"},
                .parallel_old = parallel_old,
                .old_names = {"PS MarkSweep", "PS Old Gen"}};
    if (parallel_old) parts.full_phases = {"Marking Phase", "Summary Phase", "Adjust Roots", "Compaction Phase"};
    return parts;
  }

  YoungSizes young_sizes() const override { return adapts_ ? sizing_.young_sizes() : Generational::young_sizes(); }

  void adapt_sizes(const Survivors& survivors) override {
    if (adapts_) young_.resize(sizing_.after_young(start_ms_, heap_.journal.now_ms(), survivors));
  }

  /// A collection that the program asked for says nothing about the sizes.
  void resize_old(size_t wanted_bytes) override {
    if (adapts_ && is_ergonomic_) {
      size_t room = sizing_.after_full(start_ms_, heap_.journal.now_ms(), old_->usage().used);
      wanted_bytes = std::min(wanted_bytes + room, old_->room());
    }
    old_->resize(wanted_bytes);
  }

  bool adapts_;
  AdaptiveSizing sizing_;
  double start_ms_ = 0;  ///< Of the collection in progress.
  bool old_needs_collecting_ = false;
  bool is_ergonomic_ = false;  ///< Whether the policy chose this full collection, before any allocation needed it.
};

const Registration<Parallel> kParallel({
    .name = "parallel",
    .summary = "Generational, with several threads in each pause and adaptive sizes",
    .options = {kParallelThreads, kParallelOld, kAdaptiveSizing, kYoungPauseGoal, kTimeRatio, kNewRatio, kNewSize,
                kMaxNewSize, with_default(kSurvivorRatio, 6), kInitialTenuringThreshold, kMaxTenuringThreshold,
                kMinFreePercent, kMaxFreePercent},
    .alias = "UseParallelGC",
});

}  // namespace
}  // namespace gc
