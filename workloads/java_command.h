#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace workloads {

/// What follows `java` on a command line, taken apart as the JDK's launcher does.
struct JavaCommand {
  /// Reads the files of options that the words name, from `directory`.
  JavaCommand(const std::vector<std::string>& words, const std::filesystem::path& directory);

  std::vector<std::string> options;       ///< The VM's, with those in files. One with a value is "NAME=VALUE".
  std::vector<std::string> option_files;  ///< Of @FILE, -XX:VMOptionsFile and -XX:Flags.
  std::optional<std::string>
      class_path;  ///< From an option, the jar, the environment or the default. A module has no default.
  std::vector<std::string> program;  ///< The main class, jar, module or source file, and its arguments.
};

}  // namespace workloads
