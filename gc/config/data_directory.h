#pragma once

#include <filesystem>
#include <optional>

namespace gc {

/// PREFIX/share/gclab, which holds configs/, workloads/ and scripts/, for a program in PREFIX/bin or a library in
/// PREFIX/lib/gclab. PREFIX is the build folder or wherever gclab was installed or moved to. Throws InputError.
std::filesystem::path data_directory();

/// Nothing in a program of someone else's that only links the collectors.
std::optional<std::filesystem::path> find_data_directory();

}  // namespace gc
