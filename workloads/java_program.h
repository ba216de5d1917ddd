#pragma once

#include "workloads/workload.h"

namespace workloads {

/// Where gclab keeps what it can make again. Throws InputError.
std::filesystem::path cache_folder();

/// What follows `java` and the VM's flags to run a Java workload. A driver is compiled into the user's cache on first
/// use, by the javac of `jdk`. Throws InputError, which names the packages to install if a jar is missing.
std::vector<std::string> java_arguments(const Workload& workload, int64_t seed, const std::filesystem::path& jdk);

/// The folder in the cache with the classes of a program of one file, compiled on first use. Throws InputError.
std::filesystem::path compiled_classes(const std::filesystem::path& source, const std::filesystem::path& jdk);

/// The flag that tells a workload that serves requests where to write their times. Others ignore it.
std::string requests_flag(const std::filesystem::path& file);

}  // namespace workloads
