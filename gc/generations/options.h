#pragma once

#include "gc/config/option.h"
#include "gc/object/header.h"

namespace gc {

inline constexpr Option kNewRatio{.name = "new_ratio",
                                  .min = 1,
                                  .max = 1000,
                                  .standard = 2,
                                  .help = "The old generation's size over the young one's.",
                                  .alias = "NewRatio"};
inline constexpr Option kNewSize = size_option(
    "new_size", "The young generation at first and at least; 0 follows new_ratio. -Xmn sets it.", "NewSize");
inline constexpr Option kMaxNewSize =
    size_option("max_new_size", "The young generation at most; 0 follows new_ratio. -Xmn sets it.", "MaxNewSize");
inline constexpr Option kSurvivorRatio{.name = "survivor_ratio",
                                       .min = 1,
                                       .max = 1e6,
                                       .standard = 8,
                                       .help = "Eden's size over one survivor space's.",
                                       .alias = "SurvivorRatio"};
inline constexpr Option kTargetSurvivorPercent{
    .name = "target_survivor_percent",
    .max = 100,
    .standard = 50,
    .help = "Lowers the tenuring threshold if a survivor space is fuller than this.",
    .alias = "TargetSurvivorRatio"};
inline constexpr Option kMaxTenuringThreshold{.name = "max_tenuring_threshold",
                                              .max = Header::kMaxAge,
                                              .standard = Header::kMaxAge,
                                              .help = "The most young collections that an object stays young through.",
                                              .alias = "MaxTenuringThreshold"};
inline constexpr Option kPretenureSize =
    size_option("pretenure_size", "Objects this large start out old, unless they fit a thread's buffer; 0 is off.",
                "PretenureSizeThreshold");
inline constexpr Option kParallelYoung =
    flag_option("parallel_young", false, "Collects the young generation on several threads, as ParNew.", "UseParNewGC");

}  // namespace gc
