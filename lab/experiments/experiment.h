#pragma once

#include "lab/experiments/contender.h"

namespace lab {

/// A size, a multiple of the workload's minimum heap, or with neither, the config's own heap.
struct HeapChoice {
  std::string label = "own";
  size_t bytes = 0;
  double multiple = 0;
};

constexpr size_t kMaxRuns = 1'000'000;
/// Of an experiment's workloads, of its configs and of its heaps.
constexpr size_t kMaxItems = 1000;

inline constexpr gc::Option kRuns{
    .name = "runs", .min = 1, .max = kMaxRuns, .standard = 5, .help = "Repeats of each combination."};
inline constexpr gc::Option kTimeout{
    "timeout_seconds", gc::OptionType::number, 0.001, 1e6, 600, "The longest that one run may take."};

struct Experiment {
  std::string name;
  std::string json;  ///< As the user gave it.
  std::vector<workloads::Workload> workloads{};
  std::vector<Contender> contenders{};
  std::vector<HeapChoice> heaps{};
  int runs = static_cast<int>(kRuns.standard);
  int64_t seed = workloads::kDefaultSeed;
  double timeout_seconds = kTimeout.standard;
};

/// Paths in the file are relative to its folder. Throws InputError.
Experiment read_experiment(const std::filesystem::path& file);

/// A place in an experiment's design, as indices into its lists.
struct Trial {
  size_t workload;
  size_t heap;
  size_t contender;
  int run;  ///< From 1.

  auto operator<=>(const Trial&) const = default;
};

/// Every trial whose contender can run its workload, in rounds. A round has each combination once, in an order shuffled
/// by the experiment's seed, so that a machine's slow minutes fall on all contenders alike.
std::vector<Trial> schedule(const Experiment& experiment);

}  // namespace lab
