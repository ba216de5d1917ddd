#pragma once

#include "workloads/workload.h"

namespace workloads {

/// Every file that the workload's runs depend on, as absolute paths in order: its class path, what its command names,
/// and its `inputs`. One that the command names may be the program's output.
std::vector<std::filesystem::path> input_files(const Workload& workload, int64_t seed = kDefaultSeed);

/// The files that a VM's flags name, such as an agent, for a run in `directory`.
std::vector<std::filesystem::path> input_files(const std::vector<std::string>& flags,
                                               const std::filesystem::path& directory);

}  // namespace workloads
