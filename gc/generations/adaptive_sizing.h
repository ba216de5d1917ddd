#pragma once

#include "gc/config/option.h"
#include "gc/generations/scavenge.h"

namespace gc {

inline constexpr Option kAdaptiveSizing =
    flag_option("adaptive_sizing", true, "Resizes the generations toward the goals.", "UseAdaptiveSizePolicy");
inline constexpr Option kYoungPauseGoal{.name = "max_pause_ms",
                                        .type = OptionType::number,
                                        .max = 1e9,
                                        .help = "The goal for young pauses, which comes first; 0 is none.",
                                        .alias = "MaxGCPauseMillis"};
inline constexpr Option kTimeRatio{.name = "time_ratio",
                                   .max = 1e9,
                                   .standard = 99,
                                   .help = "The throughput goal: the program's time over that of pauses.",
                                   .alias = "GCTimeRatio"};
inline constexpr Option kInitialTenuringThreshold{.name = "initial_tenuring_threshold",
                                                  .max = Header::kMaxAge,
                                                  .standard = 7,
                                                  .help = "The tenuring threshold at first.",
                                                  .alias = "InitialTenuringThreshold"};

/// What the pauses of one kind have cost lately.
class PauseCost {
 public:
  void sample(double start_ms, double end_ms);

  size_t count() const { return count_; }
  double mean_ms() const { return pause_ms_; }
  /// Their share of all time. It fades if there has been none for longer than usual.
  double share(double now_ms) const;

 private:
  size_t count_ = 0;
  double pause_ms_ = 0;
  double period_ms_ = 0;
  double last_end_ms_ = 0;
};

/// Parallel Scavenge's ergonomics. After each young collection it takes one step toward the first goal that is missed:
/// short pauses, then throughput, then a small heap.
class AdaptiveSizing {
 public:
  AdaptiveSizing(HeapContext& heap, const YoungGeneration& young);

  unsigned tenuring_threshold() const { return threshold_; }

  /// Learns from a young collection, and returns the sizes for the next.
  YoungSizes after_young(double start_ms, double end_ms, const Survivors& survivors);
  /// Learns from a full collection, and returns how much room the old generation should have.
  size_t after_full(double start_ms, double end_ms, size_t live_bytes);

  YoungSizes young_sizes() const { return sizes_; }

 private:
  void adjust_threshold(double now_ms, bool survivors_overflow);
  size_t next_survivor(double now_ms) const;
  size_t next_eden(double now_ms) const;

  Journal& journal_;
  const YoungGeneration& young_;
  double pause_goal_ms_;
  double share_goal_;
  size_t initial_capacity_;
  size_t least_capacity_;
  unsigned max_threshold_;
  unsigned threshold_;
  YoungSizes sizes_;
  PauseCost young_cost_;
  PauseCost full_cost_;
  PaddedAverage survived_;
  PaddedAverage promoted_;
};

}  // namespace gc
