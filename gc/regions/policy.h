#pragma once

#include "gc/regions/candidates.h"
#include "gc/regions/evacuation.h"
#include "gc/spaces/sizing.h"

namespace gc {

/// Decides how large eden gets, what each pause collects, when marking is due, and how much of the heap is committed.
/// It changes only in pauses, so running mutators may call the const functions.
class RegionPolicy {
 public:
  RegionPolicy(HeapContext& heap, RegionHeap& space, Candidates& candidates);

  size_t eden_target() const { return eden_target_; }
  size_t max_survivor_regions() const;
  bool may_grow_eden() const;
  /// Whether the next pause would still have room for its copies if this many more regions were taken.
  bool can_spare(size_t regions) const;
  /// The regions that the next pause would fill if it came now.
  size_t likely_copy_regions() const { return copy_regions(space_.regions.count(RegionKind::eden)); }
  /// Tells the Pretoucher which regions the next pause will likely copy into.
  void expect_copies();

  /// Whether the old regions, with so many more bytes, are past the threshold for marking.
  bool marking_is_due(size_t more_bytes) const;
  size_t likely_promotion() const;
  size_t old_bytes() const;
  size_t marking_threshold() const { return marking_threshold_; }

  /// All young regions, and as many of the candidates as the pause goal has time for.
  CollectionSet choose_collection_set();
  /// After that set has been evacuated.
  void learn(const CollectionSet& set, const Evacuated& evacuated);

  void note_cycle_start() { cycle_start_ms_ = heap_.journal.now_ms(); }
  void note_cycle_end();
  void note_full_collection(size_t wanted_bytes);

  /// At the end of a pause: sizes eden for the next.
  void plan();

 private:
  double young_cost(size_t eden_regions) const;
  size_t copy_regions(size_t eden_regions) const;
  size_t eden_for_space() const;
  size_t regions_of(const Option& size, const Option& percent, size_t capacity) const;
  void add_old_regions(CollectionSet& set);
  void add_humongous_regions(CollectionSet& set);
  void update_marking_threshold();
  void grow_if_pressed();
  void apply_free_ratios(size_t wanted_bytes);

  HeapContext& heap_;
  RegionHeap& space_;
  Candidates& candidates_;
  PauseModel model_;
  TenuringThreshold tenuring_;
  Sizing sizing_;
  double aim_ms_;  ///< Under the goal, by a margin.

  size_t eden_target_ = 0;
  bool is_time_bound_ = false;   ///< Whether the pause goal allows less eden than there is room for.
  bool cards_dominate_ = false;  ///< In the last pause.
  size_t marking_threshold_ = 0;
  size_t old_bytes_after_cycle_ = 0;
  size_t last_copied_bytes_ = 0;
  size_t last_young_regions_ = 1;
  PauseWork survivors_;           ///< Of copying the survivor regions again.
  size_t planned_old_bytes_ = 0;  ///< Alive in the old regions that eden's size leaves time for.

  // Of the pause in progress.
  double pause_start_ms_ = 0;
  size_t eden_bytes_ = 0;

  double last_pause_end_ms_ = 0;
  double cycle_start_ms_ = 0;
  Forecast cycle_ms_{0};
  Forecast old_bytes_per_ms_{0};
  Forecast pause_share_{0};
};

}  // namespace gc
