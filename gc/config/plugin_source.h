#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gc {

/// All the code of a plug-in that is not gclab's or the system's. It is read once, so no later edit can reach a run.
struct PluginSource {
  struct File {
    std::string name;  ///< Relative to the folder of the first.
    std::string text;
  };

  std::vector<File> files;         ///< The collector's file, and then its own headers.
  std::filesystem::path folder{};  ///< Where they were read, for the compiler's messages.

  /// Reads a file, and the headers near it that it includes in quotes. Throws InputError.
  static PluginSource read(const std::filesystem::path& file);

  const std::string& name() const { return files.front().name; }
  std::string path() const { return folder / name(); }
  /// The same wherever the files are, and whatever the first is called.
  std::string hash() const;
};

/// Whether a file's name ends as that of C++ source does.
bool names_a_source(std::string_view word);

/// The version 5 UUID of a text, as CMake computes it too: 122 bits of a SHA-1.
std::string uuid_of(const std::string& text);

}  // namespace gc
