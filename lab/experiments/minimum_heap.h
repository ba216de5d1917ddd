#pragma once

#include "lab/experiments/runner.h"

namespace lab {

/// The least size, to within 1/32 or 64 KB, for which `fits` holds. It is known to hold for `enough`.
size_t bisect(size_t enough, const std::function<bool(size_t)>& fits);

/// The smallest heap in which the baseline completes the workload. It is remembered in the user's cache under `key`,
/// which must change whenever the answer may. Throws InputError if the baseline never completes.
size_t find_minimum_heap(const std::string& workload, const std::string& key, const Runner& runner,
                         double timeout_seconds, const std::filesystem::path& folder);

}  // namespace lab
