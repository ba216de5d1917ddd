#pragma once

#include "workloads/workload.h"

namespace workloads {

/// The folder with the sources of the drivers, and of the class gclab.Measure.
std::filesystem::path java_sources();

/// The paths of a driver's or a suite's jars. Throws InputError, which names the packages to install if one is missing.
std::vector<std::string> find_jars(const Workload& workload);

/// What follows `java` and the VM's flags to run a Java workload. A driver is compiled into the user's cache on first
/// use, by the javac of `jdk`. Throws InputError.
std::vector<std::string> java_arguments(const Workload& workload, int64_t seed, const std::filesystem::path& jdk);

/// What follows those to keep a suite's scratch files in `folder`, which must exist and be the run's own: DaCapo
/// empties it. Nothing for other workloads.
std::vector<std::string> scratch_arguments(const Workload& workload, const std::filesystem::path& folder);

/// The folder in the cache with the classes of a program of one file, compiled on first use. Throws InputError.
std::filesystem::path compiled_classes(const std::filesystem::path& source, const std::filesystem::path& jdk);

/// The flag that tells gclab.Measure where to write the times of requests.
std::string requests_flag(const std::filesystem::path& file);

}  // namespace workloads
