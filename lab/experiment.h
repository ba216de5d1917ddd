#pragma once

#include "lab/contender.h"

namespace lab {

/// A size, a multiple of the workload's minimum heap, or with neither, the config's own heap.
struct HeapChoice {
  std::string label = "own";
  size_t bytes = 0;
  double multiple = 0;
};

struct Experiment {
  std::string name;
  std::string json;  ///< As the user gave it.
  std::vector<workloads::Workload> workloads{};
  std::vector<Contender> contenders{};
  std::vector<HeapChoice> heaps{};
  int runs = 5;
  int64_t seed = workloads::kDefaultSeed;
  double timeout_seconds = 600;
};

constexpr size_t kMaxRuns = 1'000'000;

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
