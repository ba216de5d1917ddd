#pragma once

#include <span>

#include "gc/config/config.h"
#include "gc/config/flag.h"

namespace gc {

inline constexpr std::string_view kConfigFlag = "GCConfig";
inline constexpr std::string_view kParNewFlag = "UseParNewGC";
inline constexpr std::string_view kParallelOldFlag = "UseParallelOldGC";

/// The config that -XX:GCConfig and flags like -XX:+UseSerialGC choose. Those pair up as in JDK 8.
/// Throws InputError for a pair that cannot work together.
Config choose_config(std::span<const FlagWords> flags);

/// The plug-in that -XX:GCConfig chooses among a whole command line's flags, or null. It has flags of its own, so a
/// parser asks this first. Throws InputError.
const CollectorInfo* choose_plugin(std::span<const std::string> flags);

}  // namespace gc
