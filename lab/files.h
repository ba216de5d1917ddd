#pragma once

#include <filesystem>
#include <string>

namespace lab {

/// Replaces the file with all of `text`, or not at all. Throws InputError.
void write_file(const std::filesystem::path& file, std::string_view text);

/// Throws InputError.
void append_to_file(const std::filesystem::path& file, std::string_view text);

/// A short part of a file's name that recalls a user's name, whatever characters that has. It is not unique.
std::string slug(std::string_view name);

}  // namespace lab
