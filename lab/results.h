#pragma once

#include <memory>
#include <set>

#include "lab/measurement.h"

namespace lab {

constexpr const char* kRunsFile = "runs.csv";
constexpr const char* kManifestFile = "results.json";
/// The fresh runs that test a goal's choices, with the columns of runs.csv.
constexpr const char* kConfirmationFile = "confirmation.csv";

/// The parameter of a workload that is its offered load.
constexpr std::string_view kLoadParameter = "requests_per_second";

/// The collector whose minimum heap "2x" is twice of. It needs no copy reserve, and does not fragment.
constexpr const char* kBaseline = "mark-compact";

/// The conditions that an experiment repeats.
struct Conditions {
  std::string workload;
  std::string config;
  std::string heap;  ///< As the experiment has it, such as "64m", "2x" or "2x own".
  size_t heap_bytes = 0;
  std::string collector{};
  std::string runtime{};  ///< What ran the program. Only under one runtime is a difference in time the collectors'.
  std::string setting{};  ///< Its place in a sweep, which also ends `config`.
  std::string source{};   ///< Its folder's name, in a report on several.
  std::string workload_setting{};  ///< Its swept parameters and seed, which also end `workload`.
  int64_t seed = -1;               ///< Negative if it is not known.
  double offered_load = 0;         ///< In requests a second; 0 if the workload has no fixed rate.

  bool operator==(const Conditions&) const = default;
  /// The config, and its source if it has one.
  std::string label() const { return source.empty() ? config : config + " (" + source + ")"; }
  /// The values of both settings, by name.
  std::map<std::string, std::string> swept() const;
  /// The names without their settings.
  std::string base_config() const;
  std::string base_workload() const;
  /// What the workloads have in common that differ only in their offered load.
  std::string workload_without_load() const;
};

/// A row of runs.csv.
struct Run {
  Conditions conditions;
  int number = 1;
  std::filesystem::path folder{};  ///< Relative to the results' folder.
  Measurement measured{};
  std::filesystem::path place{};  ///< Where that folder is now, or the single file that the run is known from.
  std::shared_ptr<const Recording> recording{};  ///< If it is known from a statistics file or logs alone.
};

/// The answer to an experiment's goal, for one workload and heap.
struct Choice {
  std::string workload;
  std::string heap;    ///< Empty if there is no config, and the goal is about the heap.
  std::string config;  ///< Empty if none met the goal.
  bool is_confirmed = false;
  std::string subject{};  ///< With `text`, the finding.
  std::string text{};
};

/// All that reports are made from. A folder of results holds it in runs.csv and results.json.
struct Results {
  std::string title{};
  std::string experiment_json = "{}";
  std::map<std::string, std::string> identity{};  ///< See identity.h.
  size_t planned_runs = 0;
  std::map<std::string, std::string> descriptions{};  ///< By workload.
  std::map<std::string, size_t> minimum_heaps{};      ///< By workload, where a heap is a multiple.
  std::set<std::string> varying_outputs{};            ///< The workloads whose output is not checked.
  Provenance provenance{};
  std::vector<Run> runs{};
  int format = Measurement::kFormat;
  double timeout_seconds = kNotMeasured;
  /// By workload and config. It is 0 for a config that completes in no heap, or has no limit.
  std::map<std::string, std::map<std::string, size_t>> own_minimum_heaps{};
  std::vector<Choice> choices{};
  std::string recipe_json = "{}";  ///< What it takes to make the runs again; see experiments/recipe.h.
};

/// The names of all that the runs swept.
std::set<std::string> swept_names(std::span<const Run> runs);

/// The seed, the offered load, and a column for each of the `swept` names.
Table::Row design_fields(const Conditions& conditions, const std::set<std::string>& swept);

Table::Row fields_of(const Run& run, const std::set<std::string>& swept = {});
std::string runs_csv(std::span<const Run> runs, const std::set<std::string>& swept);
std::string runs_csv(std::span<const Run> runs);

/// Reads runs.csv, or a part of it, whose `folder` column is relative to `root`. Throws InputError.
std::vector<Run> read_runs(const std::filesystem::path& file, const std::filesystem::path& root);

/// results.json holds all but the runs. Both throw InputError.
void write_manifest(const Results& results, const std::filesystem::path& folder);
Results read_manifest(const std::filesystem::path& folder);

/// Adds facts. One with several values, as the CPU on a mixed cluster, lists them all.
void merge(Provenance& into, const Provenance& facts);

/// Marks the completed runs whose output is not the one that most configs gave for their workload. Where no one
/// output is that, it marks them all, and warns.
void check_outputs(Results& results);

}  // namespace lab
