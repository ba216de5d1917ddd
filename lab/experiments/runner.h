#pragma once

#include "lab/experiments/contender.h"
#include "lab/results.h"
#include "lab/tools.h"

namespace lab {

/// The JDK whose HotSpot the contender is.
inline std::filesystem::path jdk_of(const Contender& hotspot, const Tools& tools) {
  return hotspot.jdk.empty() ? tools.find_jdk() : hotspot.jdk;
}

/// The flags that give a heap a fixed size; none for 0 bytes.
std::vector<std::string> heap_flags(size_t bytes);

/// The flag that sends the log of those tags, as "gc*", to a file.
std::string log_flag(std::string_view tags, const std::filesystem::path& file);

/// The most heap that a config has if it is given no size.
size_t own_heap_bytes(const Contender& contender);

/// Runs one workload, in a fresh process each time.
class Runner {
 public:
  /// Compiles the workload if need be. Throws InputError if something that it needs is missing.
  Runner(const workloads::Workload& workload, int64_t seed, const Tools& tools);

  /// Leaves the files of run_files.h in `folder`, which is an absolute path. With 0 bytes, the contender has its own
  /// heap. Does not judge the output. Throws InputError if the disk is full, which is no fault of the contender's.
  Measurement run(const Contender& contender, size_t heap_bytes, double timeout_seconds,
                  const std::filesystem::path& folder) const;
  /// A run of which only the outcome matters.
  Measurement probe(const Contender& contender, size_t heap_bytes, double timeout_seconds,
                    const std::filesystem::path& folder) const {
    return run(contender, heap_bytes, timeout_seconds, folder);
  }

 private:
  std::vector<std::string> words(const Contender& contender, size_t heap_bytes,
                                 const std::filesystem::path& folder) const;

  const Tools& tools_;
  bool is_synthetic_;
  std::filesystem::path directory_;
  std::vector<std::string> program_;  ///< What follows the flags.
};

}  // namespace lab
