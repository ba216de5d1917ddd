#pragma once

#include <functional>

#include "lab/results.h"
#include "workloads/workload.h"

namespace lab {

/// What experiments run, which the command line knows and lab does not.
struct Tools {
  std::filesystem::path gclab;
  std::function<std::filesystem::path()> find_jdk;  ///< Called for Java workloads only.
};

/// The flags that choose a config and a heap of fixed size; with 0 bytes, the config's own heap.
std::vector<std::string> heap_flags(const std::string& config, size_t heap_bytes);

/// The flag that sends the log of those tags, as "gc*", to a file.
std::string log_flag(std::string_view tags, const std::filesystem::path& file);

/// Runs one workload, in a fresh process each time.
class Runner {
 public:
  /// Compiles the workload if need be. Throws InputError if something that it needs is missing.
  Runner(const workloads::Workload& workload, int64_t seed, const Tools& tools);

  /// Leaves the files of run_files.h in `folder`, which is an absolute path. Does not judge the output.
  Measurement run(std::vector<std::string> flags, double timeout_seconds, const std::filesystem::path& folder) const;

 private:
  bool is_synthetic_;
  std::filesystem::path directory_;
  std::vector<std::string> before_flags_;
  std::vector<std::string> after_flags_;
};

}  // namespace lab
