#pragma once

#include <filesystem>
#include <functional>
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
  /// For a run that is measured. It is called with the process's number every few milliseconds, and ends the run by
  /// returning false. A suspension ends it too.
  std::function<bool(int)> watch{};
};

struct ProcessResult {
  static constexpr int kSignalled = 128;

  bool timed_out = false;
  bool was_signalled = false;  ///< A status above 128 may also be that of exit(-1).
  bool was_suspended = false;  ///< Whether it or its watcher was stopped, as by Ctrl-Z, so that its times are false.
  int status = 0;         ///< As a shell gives it: 128 + N after signal N, and 127 if the program could not be started.
  double started_ms = 0;  ///< On the system's monotonic clock.
  double wall_ms = 0;
  double cpu_ms = 0;
  size_t peak_resident_bytes = 0;
  size_t involuntary_switches = 0;

  /// From what waitpid gives.
  static int status_of(int wait_status);
};

/// The system's monotonic clock, which is also that of System.nanoTime().
double monotonic_ms();

/// Makes a run the same in any user's environment. It gets the locale C.UTF-8, in which Java can name files with
/// accents, and none of the variables that add flags to every JVM.
void use_standard_environment();

/// Says which of those variables are set, once.
void warn_of_ignored_variables();

/// Runs the command in the standard environment, to its end or the timeout. No process that it starts outlives that,
/// or this process, however that ends.
/// Throws std::system_error.
ProcessResult run_process(const Command& command);

/// Whether a process that failed may have had no room on the folder's disk, even for its message.
bool is_nearly_full(const std::filesystem::path& folder);

/// All of a small file, such as a process's errors.
std::string read_text(const std::filesystem::path& file);

}  // namespace workloads
