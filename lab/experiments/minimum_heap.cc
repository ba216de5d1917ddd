#include "lab/experiments/minimum_heap.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "gc/config/input.h"
#include "gc/object/ref.h"
#include "lab/files.h"
#include "workloads/java_program.h"

namespace lab {
namespace {

constexpr size_t kStep = 64 << 10;
constexpr size_t kFirstGuess = 1 << 20;
constexpr size_t kPrecision = 32;

/// Close to the minimum each collection frees almost nothing, and a run takes without bound. One that is this many
/// times as slow as with room to spare counts as failed, as under HotSpot's GC overhead limit.
constexpr double kMaxSlowdown = 10;
constexpr double kLeastPatienceSeconds = 2;

size_t search(const std::string& workload, const Runner& runner, double timeout_seconds,
              const std::filesystem::path& folder) {
  const Contender baseline = preset_contender(kBaseline);
  size_t roomy_bytes = own_heap_bytes(baseline);
  Measurement roomy = runner.run(baseline, 0, timeout_seconds, folder);
  if (roomy.outcome != Outcome::ok) {
    throw gc::InputError(fmt::format("{} has no minimum heap: on {} with {} its outcome is {}; see {}", workload,
                                     kBaseline, gc::format_size(roomy_bytes), name_of(roomy.outcome),
                                     (folder / kErrorsFile).string()));
  }
  double patience = std::min(timeout_seconds, std::max(kLeastPatienceSeconds, kMaxSlowdown * roomy.wall_ms / 1000));
  return bisect(roomy_bytes, [&](size_t bytes) {
    Outcome outcome = runner.run(baseline, bytes, patience, folder).outcome;
    fmt::print(stderr, "[minimum heap] {} in {}: {}\n", workload, gc::format_size(bytes),
               outcome == Outcome::timeout ? "too slow" : name_of(outcome));
    return outcome == Outcome::ok;
  });
}

}  // namespace

size_t bisect(size_t enough, const std::function<bool(size_t)>& fits) {
  size_t too_small = 0;
  // Doubling from below, because a run that fails ends sooner than one that completes.
  for (size_t size = kFirstGuess; size < enough; size *= 2) (fits(size) ? enough : too_small) = size;
  while (enough - too_small > std::max(kStep, enough / kPrecision)) {
    size_t size = gc::align_up((too_small + enough) / 2, kStep);
    (fits(size) ? enough : too_small) = size;
  }
  return enough;
}

size_t find_minimum_heap(const std::string& workload, const std::string& key, const Runner& runner,
                         double timeout_seconds, const std::filesystem::path& folder) {
  std::filesystem::path memory = workloads::cache_folder() / "minimum-heaps" / key;
  size_t bytes = 0;
  if (std::ifstream(memory) >> bytes) return bytes;
  bytes = search(workload, runner, timeout_seconds, folder);
  std::error_code ignored;
  std::filesystem::create_directories(memory.parent_path(), ignored);
  try {
    write_file(memory, fmt::format("{}\n", bytes));
  } catch (const gc::InputError& error) {
    gc::warn(fmt::format("{}; the next experiment will search again", error.what()));
  }
  return bytes;
}

}  // namespace lab
