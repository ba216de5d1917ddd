#pragma once

#include "gc/config/option.h"

// The options of every collector whose heap grows and shrinks. A host may change them while it runs.

namespace gc {

inline constexpr Option kMinFreePercent{.name = "min_free_percent",
                                        .max = 100,
                                        .standard = 40,
                                        .help = "Grows the heap if a full collection leaves less than this free.",
                                        .alias = "MinHeapFreeRatio"};
inline constexpr Option kMaxFreePercent{.name = "max_free_percent",
                                        .max = 100,
                                        .standard = 70,
                                        .help = "Shrinks the heap if a full collection leaves more than this free.",
                                        .alias = "MaxHeapFreeRatio"};

}  // namespace gc
