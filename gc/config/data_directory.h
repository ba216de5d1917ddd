#pragma once

#include <filesystem>

namespace gc {

/// PREFIX/share/gclab, which holds configs/, workloads/ and scripts/, for a program in PREFIX/bin or a library in
/// PREFIX/lib/gclab. PREFIX is the build folder or wherever gclab was installed or moved to. Throws InputError.
std::filesystem::path data_directory();

}  // namespace gc
