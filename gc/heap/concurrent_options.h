#pragma once

#include "gc/config/option.h"

namespace gc {

inline constexpr Option kConcurrentThreads{
    .name = "concurrent_threads",
    .max = 256,
    .help = "Threads that mark beside the program; 0 is one for every four cores.",
    .alias = "ConcGCThreads"};
inline constexpr Option kIncremental =
    flag_option("incremental", false, "Does the concurrent work on the program's threads, in step with allocation.",
                "GCIncremental");

}  // namespace gc
