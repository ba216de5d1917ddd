#pragma once

#include <string>

namespace gc {

/// All of a UTF-8 file that a user wrote, which may be a pipe. Throws InputError if it cannot be read, is larger than
/// `max_bytes`, or is in another encoding.
std::string read_text_file(const std::string& path, size_t max_bytes);

}  // namespace gc
