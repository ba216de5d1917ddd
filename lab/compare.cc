#include "lab/compare.h"

#include <dirent.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <chrono>
#include <cstring>

#include "gc/config/option.h"
#include "gc/config/settings.h"
#include "gc/object/ref.h"
#include "gc/spaces/memory.h"
#include "lab/files.h"
#include "lab/minimum_heap.h"
#include "lab/report.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

struct CloseFolder {
  void operator()(DIR* folder) const { closedir(folder); }
};
using FolderLock = std::unique_ptr<DIR, CloseFolder>;

/// Makes the folder this experiment's alone, for as long as the lock is kept.
FolderLock claim(const fs::path& folder) {
  if (folder.string().find('"') != std::string::npos) {
    throw gc::InputError(folder.string() + ": a log's path cannot have a double quote; choose another folder");
  }
  fs::create_directories(folder);
  FolderLock lock(opendir(folder.c_str()));
  if (!lock) throw gc::InputError(fmt::format("cannot open {}: {}", folder.string(), std::strerror(errno)));
  if (flock(dirfd(lock.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw gc::InputError(fmt::format("another experiment is running in {}; choose another folder", folder.string()));
  }
  for (const char* name : {"runs.csv", "summary.csv", "report.html", "results.json", "figures"}) {
    if (!fs::exists(folder / name)) continue;
    throw gc::InputError(
        fmt::format("{} exists, and is not overwritten; choose another folder with --out, or remove that one",
                    (folder / name).string()));
  }
  return lock;
}

class Comparison {
 public:
  Comparison(const Experiment& experiment, std::vector<Runner> runners, const fs::path& folder)
      : experiment_(experiment), runners_(std::move(runners)), results_{folder, experiment.name, experiment.json} {}

  Results run() {
    results_.provenance["seed"] = std::to_string(experiment_.seed);
    store_configs();
    for (size_t i = 0; i < runners_.size(); i++) prepare_workload(i);
    run_trials();
    check_all_outputs();
    Table table;
    for (const Run& run : results_.runs) table.add(fields_of(run));
    write_file(runs_file(), table.csv());
    return results_;
  }

 private:
  fs::path runs_file() const { return results_.folder / "runs.csv"; }

  /// Runs read a copy, so that editing a config while the experiment runs changes nothing.
  void store_configs() {
    for (const Contender& contender : experiment_.contenders) {
      configs_.push_back(contender.name);
      if (contender.config_json.empty()) continue;
      fs::path file = results_.folder / fmt::format("runs/configs/{}-{}.json", configs_.size(), slug(contender.name));
      fs::create_directories(file.parent_path());
      write_file(file, contender.config_json + "\n");
      configs_.back() = file;
    }
  }

  void prepare_workload(size_t index) {
    const workloads::Workload& workload = experiment_.workloads[index];
    if (!workload.description.empty()) results_.descriptions[workload.name] = workload.description;
    if (std::ranges::none_of(experiment_.heaps, [](const HeapChoice& heap) { return heap.multiple > 0; })) return;
    results_.minimum_heaps[workload.name] = find_minimum_heap(
        workload.name, runners_[index], experiment_.timeout_seconds, results_.folder / "runs/minimum-heap");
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

  Run run_trial(const Trial& trial, size_t position) const {
    std::vector<std::string> flags = heap_flags(configs_[trial.contender], chosen_bytes(trial));
    Run run{.conditions = {experiment_.workloads[trial.workload].name, experiment_.contenders[trial.contender].name,
                           experiment_.heaps[trial.heap].label, gc::Settings::from_flags(flags).max_heap()},
            .number = trial.run};
    run.folder = fmt::format("runs/{:04}-{}-{}-{}", position, slug(run.conditions.workload),
                             slug(run.conditions.config), slug(run.conditions.heap));
    run.measured = runners_[trial.workload].run(flags, experiment_.timeout_seconds, results_.folder / run.folder);
    return run;
  }

  void run_trials() {
    const std::vector<Trial> trials = schedule(experiment_);
    // A heap that is too large is refused before any run.
    for (const Trial& trial : trials) chosen_bytes(trial);
    const auto start = std::chrono::steady_clock::now();
    std::map<Trial, Run> finished;
    for (const Trial& trial : trials) {
      const Run& run = finished[trial] = run_trial(trial, finished.size() + 1);
      store(run, finished.size() == 1);
      double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      fmt::print(stderr, "[{}/{}] {} on {} in {}: {}, {:.2f} s (about {:.0f} s left)\n", finished.size(), trials.size(),
                 run.conditions.workload, run.conditions.config, run.conditions.heap, name_of(run.measured.outcome),
                 run.measured.wall_ms / 1000, seconds / finished.size() * (trials.size() - finished.size()));
    }
    for (auto& [trial, run] : finished) results_.runs.push_back(std::move(run));
  }

  /// Each row is on disk as soon as its run ends, so that an experiment that is cut short loses none.
  void store(const Run& run, bool is_first) {
    Table row;
    row.add(fields_of(run));
    append_to_file(runs_file(), is_first ? row.csv() : row.csv_rows());

    size_t known_facts = results_.provenance.size();
    if (auto statistics = read_statistics(results_.folder / run.folder / kStatisticsFile)) {
      statistics->provenance.erase("workload");
      results_.provenance.merge(statistics->provenance);
    }
    if (is_first || results_.provenance.size() > known_facts) write_manifest(results_);
  }

  void check_all_outputs() {
    for (const workloads::Workload& workload : experiment_.workloads) {
      if (!workload.check_output || check_outputs(results_.runs, workload.name)) continue;
      gc::warn(fmt::format(R"(the runs of {} agree on no one output; if it should vary, give it "check_output": false)",
                           workload.name));
    }
  }

  const Experiment& experiment_;
  std::vector<Runner> runners_;       ///< By workload.
  std::vector<std::string> configs_;  ///< By contender, as -XX:GCConfig takes them.
  Results results_;
};

}  // namespace

void compare(const Experiment& experiment, const fs::path& folder, const Tools& tools) {
  // What is missing is found out first, and not after an hour of runs.
  Plotter plotter;
  std::vector<Runner> runners;
  runners.reserve(experiment.workloads.size());
  for (const workloads::Workload& workload : experiment.workloads)
    runners.emplace_back(workload, experiment.seed, tools);

  fs::path absolute = fs::absolute(folder);
  FolderLock lock = claim(absolute);
  Results results = Comparison(experiment, std::move(runners), absolute).run();
  std::vector<Summary> summaries = summarise(results);
  fmt::print("\n{}\n", brief_table(summaries).text());
  std::fflush(stdout);
  write_report(results, summaries, plotter);
  fmt::print("The report is {}\n", (absolute / "report.html").lexically_normal().string());
}

}  // namespace lab
