#include "lab/experiments/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "gc/config/option.h"
#include "gc/object/ref.h"
#include "gc/output/machine.h"
#include "gc/spaces/memory.h"
#include "lab/experiments/identity.h"
#include "lab/experiments/minimum_heap.h"
#include "lab/experiments/progress.h"
#include "lab/files.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

std::vector<Runner> runners_of(const Experiment& experiment, const Tools& tools) {
  std::vector<Runner> runners;
  runners.reserve(experiment.workloads.size());
  for (const auto& workload : experiment.workloads) runners.emplace_back(workload, experiment.seed, tools);
  return runners;
}

fs::path usable_folder(const fs::path& given) {
  fs::path folder = fs::weakly_canonical(fs::absolute(given));
  for (const char* part : {"\"", "%p", "%t"}) {
    if (folder.string().find(part) == std::string::npos) continue;
    throw gc::InputError(fmt::format("{}: a log's path cannot have {}; choose another folder", folder.string(), part));
  }
  return folder;
}

/// An experiment in its folder.
class Comparison {
 public:
  /// The tasks of a job array share the folder, and write only their own runs' files.
  Comparison(const Experiment& experiment, const fs::path& folder, const Tools& tools, FolderLock::Mode mode)
      : experiment_(experiment),
        tools_(tools),
        runners_(runners_of(experiment, tools)),
        trials_(schedule(experiment)),
        folder_(usable_folder(folder)),
        lock_(folder_, mode) {
    if (!lock_.is_held())
      throw gc::InputError("an experiment is running in " + folder_.string() + "; let it end first");
    describe();
    adopt_earlier_results();
    if (mode == FolderLock::kExclusive) {
      find_minimum_heaps();
    } else if (!fs::exists(folder_ / kManifestFile)) {
      throw gc::InputError("a task needs a folder that gclab compare --slurm has prepared");
    }
  }

  const fs::path& folder() const { return folder_; }
  size_t size() const { return trials_.size(); }

  Results run_all() {
    std::map<Trial, Run> finished = finished_runs();
    gather(finished);
    write_file(folder_ / kRunsFile, runs_csv(results_.runs, {}));
    Progress progress(finished.size(), size());
    for (size_t i = 0; i < size(); i++) {
      if (finished.contains(trials_[i])) continue;
      const Run& run = finished[trials_[i]] = run_trial(i);
      Table row;
      row.add(fields_of(run));
      append_to_file(folder_ / kRunsFile, row.csv_rows());
      progress.add(run);
    }
    gather(finished);
    check_outputs(results_);
    write_file(folder_ / kRunsFile, runs_csv(results_.runs));
    add_provenance();
    write_manifest(results_, folder_);
    return results_;
  }

  /// A task has a stretch of the schedule, so that what differs between machines falls on all contenders alike.
  void run_task(size_t task, size_t tasks) {
    size_t begin = size() * (task - 1) / tasks;
    size_t end = size() * task / tasks;
    Progress progress(0, end - begin);
    for (size_t i = begin; i < end; i++) {
      FolderLock lock(folder_ / folder_of(i), FolderLock::kExclusive);
      if (lock.is_held() && !fs::exists(folder_ / folder_of(i) / kRowFile)) progress.add(run_trial(i));
    }
  }

 private:
  void describe() {
    results_ = {experiment_.name, experiment_.json, identity_of(experiment_, tools_), size()};
    results_.timeout_seconds = experiment_.timeout_seconds;
    results_.provenance["seed"] = std::to_string(experiment_.seed);
    for (const auto& [fact, value] : gc::build_and_machine()) results_.provenance[fact] = value;
    for (const workloads::Workload& workload : experiment_.workloads) {
      if (!workload.description.empty()) results_.descriptions[workload.name] = workload.description;
      if (!workload.check_output) results_.varying_outputs.insert(workload.name);
    }
    for (const Contender& contender : experiment_.contenders) {
      runtimes_.emplace_back("gclab");
      if (contender.kind != Contender::Kind::hotspot) continue;
      bool interprets = std::ranges::count(contender.flags, "-Xint") > 0;
      runtimes_.back() =
          fmt::format("hotspot {}{}", jdk_version(jdk_of(contender, tools_)), interprets ? " -Xint" : "");
    }
  }

  void adopt_earlier_results() {
    auto refuse = [&](std::string_view what) {
      throw gc::InputError(fmt::format("{} holds {}, which is not overwritten; choose another folder with --out",
                                       folder_.string(), what));
    };
    if (!fs::exists(folder_ / kManifestFile)) {
      if (auto file = report_file_in(folder_)) refuse(*file);
      return;
    }
    Results earlier = read_manifest(folder_);
    if (earlier.identity["experiment"] != results_.identity["experiment"]) refuse("the work of a different experiment");
    if (earlier.identity["build"] != results_.identity["build"])
      refuse("the work of a different build of gclab or the JDK");
    results_.minimum_heaps = earlier.minimum_heaps;
    results_.provenance = earlier.provenance;
  }

  void find_minimum_heaps() {
    bool needed = std::ranges::any_of(experiment_.heaps, [](const HeapChoice& heap) { return heap.multiple > 0; });
    for (size_t i = 0; needed && i < runners_.size(); i++) {
      const workloads::Workload& workload = experiment_.workloads[i];
      if (results_.minimum_heaps.contains(workload.name)) continue;
      std::string key = results_.identity["build"] + workload_digest(workload, experiment_.seed);
      results_.minimum_heaps[workload.name] =
          find_minimum_heap(workload.name, key, runners_[i], experiment_.timeout_seconds, folder_ / "minimum-heap");
    }
    // A heap that is too large is refused before any run.
    for (const Trial& trial : trials_) chosen_bytes(trial);
    write_manifest(results_, folder_);
  }

  /// 0 for the config's own heap.
  size_t chosen_bytes(const Trial& trial) const {
    const HeapChoice& heap = experiment_.heaps[trial.heap];
    if (heap.multiple == 0) return heap.bytes;
    const std::string& workload = experiment_.workloads[trial.workload].name;
    auto bytes = static_cast<size_t>(heap.multiple * results_.minimum_heaps.at(workload));
    if (bytes > gc::kMaxHeapBytes) {
      throw gc::InputError(fmt::format("{} of the minimum heap of {} is more than the largest heap, {}", heap.label,
                                       workload, gc::format_size(gc::kMaxHeapBytes)));
    }
    return std::max(gc::align_up(bytes, gc::kPageBytes), gc::kMinHeapBytes);
  }

  fs::path folder_of(size_t position) const {
    const Trial& trial = trials_[position];
    return fmt::format("runs/{:04}-{}-{}-{}", position + 1, slug(experiment_.workloads[trial.workload].name),
                       slug(experiment_.contenders[trial.contender].name), slug(experiment_.heaps[trial.heap].label));
  }

  /// Those in runs.csv, and those that only their own folder tells of: a task's, or one that was cut off in between.
  std::map<Trial, Run> finished_runs() const {
    std::map<fs::path, Run> rows;
    for (Run& run : read_runs(folder_ / kRunsFile, folder_)) rows[run.folder] = run;
    std::map<Trial, Run> finished;
    for (size_t i = 0; i < size(); i++) {
      if (auto row = rows.find(folder_of(i)); row != rows.end()) {
        finished[trials_[i]] = row->second;
        continue;
      }
      for (Run& run : read_runs(folder_ / folder_of(i) / kRowFile, folder_)) finished[trials_[i]] = run;
    }
    return finished;
  }

  Run run_trial(size_t position) const {
    const Trial& trial = trials_[position];
    const Contender& contender = experiment_.contenders[trial.contender];
    size_t bytes = chosen_bytes(trial);
    Run run{.conditions = {experiment_.workloads[trial.workload].name, contender.name,
                           experiment_.heaps[trial.heap].label, bytes != 0 ? bytes : own_heap_bytes(contender),
                           contender.collector, runtimes_[trial.contender], contender.setting},
            .number = trial.run,
            .folder = folder_of(position)};
    run.place = folder_ / run.folder;
    run.measured = runners_[trial.workload].run(contender, bytes, experiment_.timeout_seconds, run.place);
    write_file(run.place / kRowFile, runs_csv({&run, 1}));
    // As it was rounded, so that an experiment sums up the same whether or not it was interrupted.
    return read_runs(run.place / kRowFile, folder_).at(0);
  }

  void gather(const std::map<Trial, Run>& finished) {
    results_.runs.clear();
    for (const auto& [trial, run] : finished) results_.runs.push_back(run);
  }

  /// The machine is the one that the runs saw, which on a cluster is not this one.
  void add_provenance() {
    Provenance seen;
    for (const Run& run : results_.runs) {
      if (run.measured.outcome != Outcome::ok) continue;
      if (auto recording = read_run(run.place)) merge(seen, recording->provenance);
    }
    seen.erase("workload");
    seen.merge(results_.provenance);
    results_.provenance = seen;
  }

  const Experiment& experiment_;
  const Tools& tools_;
  const std::vector<Runner> runners_;  ///< By workload.
  const std::vector<Trial> trials_;
  const fs::path folder_;
  const FolderLock lock_;
  std::vector<std::string> runtimes_;  ///< By contender.
  Results results_;
};

std::string for_shell(const fs::path& path) {
  return "'" + boost::replace_all_copy(path.string(), "'", R"('\'')") + "'";
}

}  // namespace

void compare(const Experiment& experiment, const fs::path& folder, const Tools& tools, const ReportOptions& options) {
  // What is missing is found out first, and not after an hour of runs.
  Reporter reporter(options);
  Comparison comparison(experiment, folder, tools, FolderLock::kExclusive);
  reporter.write(comparison.run_all(), comparison.folder());
}

void print_plan(const Experiment& experiment) {
  auto print = [](std::string_view what, const auto& items, auto name) {
    std::vector<std::string> names(items.size());
    std::ranges::transform(items, names.begin(), name);
    fmt::print("{} ({}): {}\n", what, names.size(), fmt::join(names, ", "));
  };
  print("Workloads", experiment.workloads, &workloads::Workload::name);
  print("Configs", experiment.contenders, &Contender::name);
  print("Heaps", experiment.heaps, &HeapChoice::label);
  size_t runs = schedule(experiment).size();
  fmt::print("{} runs: {} for each of {} combinations, with at most {} s for each.\n", runs, experiment.runs,
             runs / experiment.runs, experiment.timeout_seconds);
  if (std::ranges::any_of(experiment.heaps, [](const HeapChoice& heap) { return heap.multiple > 0; })) {
    fmt::print("Each workload whose minimum heap is not yet known takes about a dozen more.\n");
  }
}

void prepare_job_array(const Experiment& experiment, const fs::path& file, const fs::path& folder, const Tools& tools,
                       size_t tasks) {
  Comparison comparison(experiment, folder, tools, FolderLock::kExclusive);
  tasks = std::min(tasks, comparison.size());
  fs::path slurm = comparison.folder() / "slurm";
  fs::create_directories(slurm);
  std::string command = fmt::format("{} compare {} --out {}", for_shell(tools.gclab), for_shell(fs::absolute(file)),
                                    for_shell(comparison.folder()));
  // No path stands in an #SBATCH line, where nothing can be quoted for certain.
  write_file(slurm / "job.sh", fmt::format(R"(#!/bin/sh
#SBATCH --job-name=gclab
#SBATCH --array=1-{0}
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --output=/dev/null
exec {1} --task "$SLURM_ARRAY_TASK_ID/{0}" >>{2}/"task-$SLURM_ARRAY_TASK_ID.log" 2>&1
)",
                                           tasks, command, for_shell(slurm)));
  fmt::print("# Make {} runs in {} tasks, and then merge them:\nsbatch --wait {}\n{}\n", comparison.size(), tasks,
             for_shell(slurm / "job.sh"), command);
}

void run_task(const Experiment& experiment, const fs::path& folder, const Tools& tools, size_t task, size_t tasks) {
  Comparison(experiment, folder, tools, FolderLock::kShared).run_task(task, tasks);
}

}  // namespace lab
