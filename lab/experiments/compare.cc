#include "lab/experiments/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "gc/config/names.h"
#include "lab/experiments/comparison.h"
#include "lab/experiments/confirmation.h"
#include "lab/own_files.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

constexpr const char* kJobFile = "slurm/job.sh";
/// Slurm's MaxArraySize is 1001 by default, and an index must be below it.
constexpr size_t kMostTasks = 1000;

std::string for_shell(const fs::path& path) {
  return "'" + boost::replace_all_copy(path.string(), "'", R"('\'')") + "'";
}

void print_minimum_heap_searches(const Experiment& experiment) {
  for (bool own : {false, true}) {
    auto needs = [&](const HeapChoice& heap) { return heap.multiple > 0 && heap.is_of_own_minimum == own; };
    if (std::ranges::none_of(experiment.heaps, needs) || experiment.original) continue;
    fmt::print("Each workload whose minimum heap is not yet known takes about a dozen more{}.\n",
               own ? " for each config" : "");
  }
}

}  // namespace

Experiment open_experiment(const fs::path& source) {
  if (fs::is_directory(source)) return experiment_of(source);
  if (source.filename() == kManifestFile && fs::exists(source.parent_path() / kRunsFile)) {
    return experiment_of(fs::absolute(source).parent_path());
  }
  return read_experiment(source);
}

void name_differences(const Experiment& experiment, const Tools& tools) {
  if (!experiment.original) return;
  const std::string original = experiment.original->folder.string();
  const std::vector<std::string> lines = differences_from_original(experiment, tools);
  if (lines.empty())
    fmt::print(stderr, "Nothing that {} records of its software and machine differs here.\n", original);
  for (const std::string& line : lines) fmt::print(stderr, "Differs from {}: {}\n", original, line);
}

void compare(const Experiment& experiment, const fs::path& folder, const Tools& tools, const ReportOptions& options) {
  // What is missing is found out first, and not after an hour of runs.
  Reporter reporter(options);
  reporter.check_baseline(gc::names_of(experiment.contenders, &Contender::name));
  Comparison comparison(experiment, folder, tools, FolderLock::kExclusive, report_files());
  reporter.write(comparison.run_all(), comparison.folder());
}

void print_plan(const Experiment& experiment) {
  auto print = [](std::string_view what, const std::vector<std::string>& names) {
    fmt::print("{} ({}): {}\n", what, names.size(), fmt::join(names, ", "));
  };
  print("Workloads", gc::names_of(experiment.workloads, &Variant::name));
  print("Configs", gc::names_of(experiment.contenders, &Contender::name));
  print("Heaps", gc::names_of(experiment.heaps, &HeapChoice::label));
  size_t runs = schedule(experiment).size();
  fmt::print("{} runs: {} for each of {} combinations, with at most {} s for each.\n", runs, experiment.runs,
             runs / experiment.runs, experiment.timeout_seconds);
  print_minimum_heap_searches(experiment);
  if (experiment.goal) {
    fmt::print("The goal is {}. Each choice is tested by {} fresh runs of the best setting, and as many of the next.\n",
               experiment.goal->text(), fresh_runs_of(experiment));
  }
}

void prepare_job_array(const Experiment& experiment, const fs::path& folder, const Tools& tools, size_t tasks) {
  std::vector<fs::path> later_files = report_files();
  later_files.emplace_back(kJobFile);
  Comparison comparison(experiment, folder, tools, FolderLock::kExclusive, later_files);
  tasks = std::min({tasks, comparison.size(), kMostTasks});
  const fs::path job = comparison.folder() / kJobFile;
  fs::create_directories(job.parent_path());
  // The folder stands for the experiment, so that editing its file changes nothing for the tasks that wait.
  std::string command =
      fmt::format("{0} compare {1} --out {1}", for_shell(tools.gclab), for_shell(comparison.folder()));
  OwnFiles own(comparison.folder(), {kJobFile});
  own.begin_writing();
  // No path stands in an #SBATCH line, where nothing can be quoted for certain.
  write_file(job, fmt::format(R"(#!/bin/sh
#SBATCH --job-name=gclab
#SBATCH --array=1-{0}
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --output=/dev/null
exec {1} --task "$SLURM_ARRAY_TASK_ID/{0}" >>{2}/"task-$SLURM_ARRAY_TASK_ID.log" 2>&1
)",
                              tasks, command, for_shell(job.parent_path())));
  fmt::print("# Make {} runs in {} tasks, and then merge them:\nsbatch --wait {}\n{}\n", comparison.size(), tasks,
             for_shell(job), command);
}

void run_task(const Experiment& experiment, const fs::path& folder, const Tools& tools, size_t task, size_t tasks) {
  Comparison(experiment, folder, tools, FolderLock::kShared).run_task(task, tasks);
}

}  // namespace lab
