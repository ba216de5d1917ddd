#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace workloads {

/// A program to run with no shell and no standard input.
struct Command {
  std::vector<std::string> words;  ///< The program, found on PATH if it has no slash, and its arguments.
  std::filesystem::path output = "/dev/null";
  std::filesystem::path errors = "/dev/null";
  std::filesystem::path directory = ".";
  double timeout_seconds = 600;
};

struct ProcessResult {
  static constexpr int kSignalled = 128;

  bool timed_out = false;
  int status = 0;         ///< As a shell gives it: 128 + N after signal N, and 127 if the program could not be started.
  double started_ms = 0;  ///< On the system's monotonic clock.
  double wall_ms = 0;
  double cpu_ms = 0;
  size_t peak_resident_bytes = 0;

  bool signalled() const { return status > kSignalled; }
};

/// Gives the programs that this process starts the locale C.UTF-8. So a run does not depend on the user's language, and
/// Java can name files with accents.
void use_standard_locale();

/// Runs the command in the standard locale, to its end, or kills it and its children at the timeout.
/// Throws std::system_error.
ProcessResult run_process(const Command& command);

/// Whether a process that failed may have had no room on the folder's disk, even for its message.
bool is_nearly_full(const std::filesystem::path& folder);

/// All of a small file, such as a process's errors.
std::string read_text(const std::filesystem::path& file);

}  // namespace workloads
