#pragma once

#include <filesystem>
#include <optional>

namespace gc {

/// PREFIX/share/gclab, which holds configs/, workloads/ and scripts/, for a program in PREFIX/bin or a library in
/// PREFIX/lib/gclab. PREFIX is the build folder or wherever gclab was installed or moved to. Throws InputError.
std::filesystem::path data_directory();

/// Nothing if there is none. Someone else's program has that of the tree which it was linked with, while that is there.
std::optional<std::filesystem::path> find_data_directory();

/// PREFIX, and PREFIX/include/gclab. They throw InputError.
std::filesystem::path install_prefix();
std::filesystem::path include_directory();

/// The user's folder for all that gclab compiles or remembers. It may not exist yet. Throws InputError.
std::filesystem::path cache_directory();

}  // namespace gc
