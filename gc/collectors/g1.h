#pragma once

#include "gc/heap/collector.h"
#include "gc/heap/concurrent_collection.h"
#include "gc/regions/marking_cycle.h"
#include "gc/regions/policy.h"
#include "gc/regions/refinement.h"
#include "gc/tracing/compactor.h"

namespace gc {

/// The Garbage-First collector: see g1.cc.
class G1 : public Collector, public ConcurrentCollection {
 public:
  explicit G1(HeapContext& heap);

  Address allocate(LocalAllocator& local, size_t bytes) override;

  bool should_collect_young() override;
  bool collect_young() override;
  void collect(size_t wanted_bytes) override;

  bool has_work() const override { return cycle_.has_work() || refinement_.has_work(); }
  void step(Budget& budget) override;
  double work_per_byte() const override;
  WantedPause wanted_pause() const override;
  void pause() override;
  void request_cycle(const Cause& cause) override;
  bool should_stall() const override;

  BarrierKind barrier_kind() const override { return BarrierKind::region; }
  FastPaths fast_paths() const override;
  std::unique_ptr<SlowPaths> new_slow_paths(Mutator& mutator) override;

  std::vector<Pool> pools() const override { return space_.pools(policy_.eden_target()); }
  std::optional<size_t> hole_bytes() const override { return space_.hole_bytes(); }
  std::vector<PauseTotal> pause_kinds() const override;

  Range allocation_around(Ref object) const override { return space_.allocation_around(object); }
  const char* check_slot(const Ref& slot) const override { return space_.remembered.check_slot(slot); }
  const ConcurrentMarker* active_marker() const override;
  void survey(Survey& survey) const override { space_.survey(survey); }

 protected:
  RegionHeap space_;
  MarkingCycle cycle_;

 private:
  Address allocate_humongous(size_t bytes);
  bool can_start_cycle() const { return cycle_.stage() == MarkingCycle::Stage::idle && !candidates_.are_ready(); }
  /// Returns whether any region is free afterwards.
  bool evacuation_pause();
  bool should_start_cycle();
  void remark();
  void clean_up();
  void explain(const CollectionSet& set, const Evacuated& evacuated);
  /// Runs a pause's work, plans the next pause, and reports how the regions changed.
  void in_pause(const std::function<void()>& work);
  Cause requested_cause() const;

  Workers workers_;
  RegionTable<Fate> fates_;
  Refinement refinement_;
  Candidates candidates_;
  RegionPolicy policy_;
  Compactor compactor_;

  mutable std::mutex request_mutex_;
  std::atomic<bool> is_cycle_requested_{false};
  Cause request_cause_;
};

}  // namespace gc
