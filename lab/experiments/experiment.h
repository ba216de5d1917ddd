#pragma once

#include "lab/experiments/contender.h"
#include "lab/experiments/goal.h"

namespace lab {

/// A size, a multiple of a minimum heap, or with neither, the config's own heap.
struct HeapChoice {
  std::string label = "own";
  size_t bytes = 0;
  double multiple = 0;
  bool is_of_own_minimum = false;  ///< Whether the multiple is of each config's minimum, and not of the baseline's.
};

/// A workload with one combination of the swept parameters and seeds.
struct Variant : workloads::Workload {
  int64_t seed = workloads::kDefaultSeed;
  std::string setting{};  ///< What the sweep set, as "entries=1000 seed=2". It ends the name.

  /// With what the workload decides of them.
  Conditions conditions() const;
};

constexpr size_t kMaxRuns = 1'000'000;
/// Of an experiment's workloads, of its configs and of its heaps.
constexpr size_t kMaxItems = 1000;

inline constexpr gc::Option kRuns{
    .name = "runs", .min = 1, .max = kMaxRuns, .standard = 5, .help = "Repeats of each combination."};
inline constexpr gc::Option kTimeout{
    "timeout_seconds", gc::OptionType::number, 0.001, 1e6, 600, "The longest that one run may take."};

/// The results that an experiment was read from, without their runs.
struct Original {
  std::filesystem::path folder;
  Results results;
};

struct Experiment {
  std::string name;
  std::string json;  ///< As the user gave it.
  std::vector<Variant> workloads{};
  std::vector<Contender> contenders{};
  std::vector<HeapChoice> heaps{};
  int runs = static_cast<int>(kRuns.standard);
  int64_t seed = workloads::kDefaultSeed;
  double timeout_seconds = kTimeout.standard;
  std::optional<Goal> goal{};
  /// The same experiment, with the contents of each workload's and config's file in the place of its name.
  std::string whole_json{};
  std::vector<std::filesystem::path> folders{};  ///< For each workload there, what its paths are relative to.
  std::optional<Original> original{};

  bool needs_java() const;
  /// Throws InputError if that makes too many.
  void set_runs(size_t count);
};

/// Paths in the file are relative to its folder. Throws InputError.
Experiment read_experiment(const std::filesystem::path& file);
Experiment read_experiment(const gc::JsonValue& json, const std::filesystem::path& folder);

/// Reads Experiment::whole_json. Throws InputError.
Experiment read_whole_experiment(const gc::JsonValue& json, const std::vector<std::filesystem::path>& folders);

/// A place in an experiment's design, as indices into its lists.
struct Trial {
  size_t workload;
  size_t heap;
  size_t contender;
  int run;  ///< From 1.

  auto operator<=>(const Trial&) const = default;
};

/// Every trial whose contender can run its workload, in rounds. A round has each combination once, in an order shuffled
/// by the experiment's seed, so that a machine's slow minutes fall on all contenders alike. More runs add rounds at the
/// end.
std::vector<Trial> schedule(const Experiment& experiment);

}  // namespace lab
