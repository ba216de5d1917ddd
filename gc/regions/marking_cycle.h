#pragma once

#include "gc/regions/region_heap.h"
#include "gc/tracing/concurrent_marker.h"

namespace gc {

/// Finds out how much of each old region is alive, mostly while the program runs. Young pauses go on meanwhile.
///
///     start()      at the end of a young pause
///     step()       marks the snapshot
///     remark()     a pause: ends marking, and frees the regions with nothing alive
///     step()       scrubs the dead objects from the others, then rebuilds the remembered sets
///     clean_up()   a pause: declares the sets complete
class MarkingCycle {
 public:
  enum class Stage : uint8_t { idle, marking, scrubbing, rebuilding, rebuilt };

  MarkingCycle(HeapContext& heap, RegionHeap& space) : heap_(heap), space_(space), marker_(heap) {}

  Stage stage() const { return stage_; }
  ConcurrentMarker& marker() { return marker_; }
  const ConcurrentMarker& marker() const { return marker_; }

  bool has_work() const;
  bool wants_remark() const { return stage_ == Stage::marking && (is_marked_ || !marker_.has_work()); }

  /// No object may be young, since the snapshot is of the old regions.
  void start();
  void step(Budget& budget);
  /// Returns false if so much was left to mark that marking goes on.
  bool remark();
  /// Once the candidates are tracked.
  void plan_rebuild();
  void clean_up();

  /// Before a pause scans cards, on which it must find no dead object.
  void finish_scrubbing();
  /// For a full collection.
  void abort();

 private:
  /// A region as it was at Remark.
  struct Listed {
    Region* region;
    uint32_t epoch;
  };

  void scrub(Budget& budget);
  void rebuild(Budget& budget);

  HeapContext& heap_;
  RegionHeap& space_;
  ConcurrentMarker marker_;
  std::atomic<Stage> stage_{Stage::idle};
  std::atomic<bool> is_marked_{false};  ///< The marker has run dry once. What is logged later is left to Remark.
  std::vector<Region*> to_scrub_;
  std::vector<Listed> to_rebuild_;
  size_t rebuilt_bytes_ = 0;  ///< Of the last region in `to_rebuild_`.
};

}  // namespace gc
