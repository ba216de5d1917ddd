#pragma once

#include "gc/config/container.h"
#include "gc/config/settings.h"

// HotSpot's rules for what the user left open, from the machine and the flags in run_options.h.

namespace gc {

/// What this process may use: the machine's memory and its own processors, within the container's limits.
ContainerLimits available_resources(const Settings& settings);

struct HeapSizes {
  size_t initial = 0;
  size_t max = 0;
};

/// Fills in the sizes that are 0, for a machine with so much memory.
HeapSizes choose_heap_sizes(const Settings& settings, HeapSizes given, size_t memory_bytes);

}  // namespace gc
