#pragma once

#include <string>
#include <utility>
#include <vector>

namespace gc {

/// The version, commit, compiler, CPU and core count, each under its name.
std::vector<std::pair<std::string, std::string>> build_and_machine();

/// The most memory that this process has had resident.
size_t peak_resident_bytes();

}  // namespace gc
