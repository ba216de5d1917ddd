#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace workloads {

/// Nothing if the file is no jar, or has no such entry.
std::optional<std::string> read_jar_entry(const std::filesystem::path& jar, const char* entry);

/// The words of a main attribute of the jar's manifest, such as Class-Path.
std::vector<std::string> manifest_words(const std::filesystem::path& jar, std::string_view attribute);

}  // namespace workloads
