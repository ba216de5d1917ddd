#pragma once

#include <cstdint>
#include <filesystem>

namespace gc {

/// What a process's control groups allow it. SIZE_MAX is no limit.
struct ContainerLimits {
  size_t memory_bytes = SIZE_MAX;
  size_t processors = SIZE_MAX;  ///< The CPU quota, rounded up.

  /// The tightest limits of this process's cgroups, of version 1 or 2, and of their ancestors.
  /// `root` is the folder that has /proc and the mounts.
  static ContainerLimits read(const std::filesystem::path& root = "/");
};

}  // namespace gc
