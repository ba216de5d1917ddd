#pragma once

#include "gc/generations/contiguous_old_generation.h"
#include "gc/generations/scavenge.h"
#include "gc/heap/collector.h"
#include "gc/tracing/compactor.h"

namespace gc {

/// A young generation that is copied, over an old one. Serial, ParNew, Parallel and CMS are all this collector, with
/// different parts and policies.
class Generational : public Collector {
 public:
  /// What HotSpot's management tools call a generation's collector and pools.
  struct YoungNames {
    const char* collector;
    const char* eden;
    const char* survivor;
  };
  struct OldNames {
    const char* collector;
    const char* pool;
  };

  /// The old generation, which may grow up to `young`.
  using MakeOld = std::unique_ptr<OldGeneration> (*)(HeapContext& heap, Address young, size_t initial_bytes);
  template <class Old>
  static std::unique_ptr<OldGeneration> make(HeapContext& heap, Address young, size_t initial_bytes) {
    return std::make_unique<Old>(heap, young, initial_bytes);
  }

  struct Parts {
    bool parallel_young = false;
    YoungNames young_names = {"Copy", "Eden Space", "Survivor Space"};
    size_t young_limit = SIZE_MAX;  ///< On the size that the young generation gets by default.
    bool parallel_old = false;      ///< Whether several threads compact.
    OldNames old_names = {"MarkSweepCompact", "Tenured Gen"};
    MakeOld make_old = make<ContiguousOldGeneration>;
    Compactor::PhaseNames full_phases = Compactor::kSerialPhases;
  };

  /// Serial's parts, with ParNew's young generation if kParallelYoung is set.
  static Parts serial_or_parnew(const Settings& settings);

  explicit Generational(HeapContext& heap) : Generational(heap, serial_or_parnew(heap.settings)) {}
  Generational(HeapContext& heap, const Parts& parts);

  Address allocate(LocalAllocator& local, size_t bytes) override;
  bool should_collect_young() override;
  bool collect_young() override;
  void collect(size_t wanted_bytes) override;

  BarrierKind barrier_kind() const override { return BarrierKind::card; }
  FastPaths fast_paths() const override { return {.cards = old_->cards().marker()}; }

  std::vector<Pool> pools() const override;
  std::optional<size_t> hole_bytes() const override { return old_->hole_bytes(); }
  std::vector<PauseTotal> pause_kinds() const override;
  Range allocation_around(Ref object) const override;
  const char* check_slot(const Ref& slot) const override;
  void survey(Survey& survey) const override;

 protected:
  /// After scavenge(): empties eden, and swaps the survivor spaces. Returns false if a full collection must follow.
  bool finish_young_collection(const Survivors& survivors);

  // The sizing policy, which here is Serial's.

  /// After a young collection that emptied eden.
  virtual void adapt_sizes(const Survivors& /*survivors*/) {}
  /// After a full collection: the old generation must get room for `wanted_bytes` if it can.
  virtual void resize_old(size_t wanted_bytes) { old_->resize(wanted_bytes); }
  /// After a full collection, once the old generation has its size.
  virtual YoungSizes young_sizes() const { return young_.sizes_beside(old_->usage().committed); }

  bool starts_old(size_t bytes) const;

  /// The promotion guarantee. It is a guess: if it is wrong, the young collection fails and a full one follows.
  bool promotion_is_safe() const { return !old_is_full_ && likely_promotion() <= old_->room(); }
  size_t likely_promotion() const { return std::min(promoted_.padded(), young_.used_bytes()); }

  /// Ends a full collection, which left `leftover_bytes` at the beginning of the young generation.
  void resize_generations(size_t wanted_bytes, size_t leftover_bytes);

  Parts parts_;
  Workers all_workers_;
  Workers one_worker_;
  YoungGeneration young_;
  std::unique_ptr<OldGeneration> old_;
  PaddedAverage promoted_;
  bool old_is_full_ = false;  ///< Then objects go wherever there is room, until a full collection.

 private:
  void reconsider_promotion();
  /// Tells the Pretoucher that the next collection will be much like one that kept so much.
  void expect_survivors(size_t young_bytes, size_t promoted_bytes);

  Compactor compactor_;
  TenuringThreshold threshold_;
  size_t pretenure_bytes_;
};

}  // namespace gc
