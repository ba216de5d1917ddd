#include "lab/experiments/comparison.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "lab/experiments/confirmation.h"
#include "lab/experiments/identity.h"
#include "lab/experiments/minimum_heap.h"
#include "lab/experiments/peers.h"
#include "lab/experiments/progress.h"
#include "lab/experiments/provenance.h"
#include "lab/own_files.h"

namespace lab {
namespace {

namespace fs = std::filesystem;
using Kind = Contender::Kind;

std::vector<Runner> runners_of(const Experiment& experiment, const Tools& tools) {
  std::vector<Runner> runners;
  runners.reserve(experiment.workloads.size());
  for (const Variant& workload : experiment.workloads) runners.emplace_back(workload, workload.seed, tools);
  return runners;
}

std::string runtime_of(const Contender& contender, const Tools& tools) {
  if (contender.kind != Kind::hotspot) return "gclab";
  const bool interprets = std::ranges::count(contender.flags, "-Xint") > 0;
  return fmt::format("hotspot {}{}", jdk_version(jdk_of(contender, tools)), interprets ? " -Xint" : "");
}

/// Gives a config that leaves its heap to the machine the sizes that it had on another.
Contender with_default_heap(Contender contender, const Recipe::DefaultHeap& heap) {
  gc::Config& config = contender.config;
  if (config.max_heap == 0) config.max_heap = std::max(heap.max, config.initial_heap);
  if (config.initial_heap == 0) config.initial_heap = std::min(heap.initial, config.max_heap);
  if (contender.kind == Kind::hotspot) {
    contender.flags.push_back("-Xms" + gc::format_size(config.initial_heap));
    contender.flags.push_back("-Xmx" + gc::format_size(config.max_heap));
  }
  return contender;
}

/// Workloads that differ only in their offered load share the minimum heap of the highest load, so that latency against
/// load is measured in one heap.
size_t busiest_like(const Experiment& experiment, size_t workload) {
  Conditions busiest = experiment.workloads[workload].conditions();
  for (size_t i = 0; busiest.offered_load > 0 && i < experiment.workloads.size(); i++) {
    const Conditions other = experiment.workloads[i].conditions();
    if (other.offered_load <= busiest.offered_load || other.workload_without_load() != busiest.workload_without_load())
      continue;
    busiest = other;
    workload = i;
  }
  return workload;
}

}  // namespace

Comparison::Comparison(const Experiment& experiment, const fs::path& folder, const Tools& tools, FolderLock::Mode mode,
                       const std::vector<fs::path>& later_files)
    : experiment_(experiment),
      tools_(tools),
      contenders_(as_peers(experiment.contenders, tools)),
      runners_(runners_of(experiment, tools)),
      folder_(experiment, folder, mode),
      build_stamp_(build_stamp(experiment, tools)),
      inputs_(experiment, folder_.path()) {
  const bool is_new = !is_taken(folder_.path() / kManifestFile);
  if (is_new && mode == FolderLock::kShared) {
    throw gc::InputError("a task needs a folder that gclab compare --slurm has prepared");
  }
  describe();
  if (!is_new) adopt_earlier_results();
  if (mode == FolderLock::kShared) return;
  folder_.claim(later_files);
  supersede_changed_workloads();
  if (experiment.original && experiment.original->folder != folder_.path()) adopt_original();
  save();
  find_minimum_heaps();
}

void Comparison::describe() {
  results_ = {experiment_.name, experiment_.json, identity_of(experiment_, tools_), size()};
  results_.timeout_seconds = experiment_.timeout_seconds;
  recipe_.default_heap = default_heap_here();
  for (const Variant& workload : experiment_.workloads) {
    if (!workload.description.empty()) results_.descriptions[workload.name] = workload.description;
    if (!workload.check_output) results_.varying_outputs.insert(workload.name);
  }
  for (const Contender& contender : contenders_) runtimes_.push_back(runtime_of(contender, tools_));
}

void Comparison::adopt_earlier_results() {
  Results earlier = read_manifest(folder_.path());
  if (earlier.format != results_.format) {
    refuse_to_overwrite(folder_.path(),
                        fmt::format("a study of format {} (new runs would mean something else)", earlier.format));
  }
  if (earlier.identity["experiment"] != results_.identity["experiment"]) {
    refuse_to_overwrite(folder_.path(), "the work of a different experiment");
  }
  if (earlier.identity["build"] != results_.identity["build"]) {
    refuse_to_overwrite(folder_.path(), "the work of a different build of gclab or the JDK");
  }
  results_.minimum_heaps = earlier.minimum_heaps;
  results_.own_minimum_heaps = earlier.own_minimum_heaps;
  results_.provenance = earlier.provenance;
  recipe_ = read_recipe(earlier);
}

/// A repeat has the heaps of its original, whatever else differs.
void Comparison::adopt_original() {
  const auto& [folder, original] = *experiment_.original;
  const Recipe::DefaultHeap default_heap = read_recipe(original).default_heap;
  for (const Variant& workload : experiment_.workloads) {
    const std::string& name = workload.name;
    auto adopt = [&](auto& ours, const auto& theirs) {
      if (!theirs.contains(name)) return;
      if (ours.try_emplace(name, theirs.at(name)).first->second != theirs.at(name)) {
        refuse_to_overwrite(folder_.path(), "work in other heaps");
      }
    };
    adopt(results_.minimum_heaps, original.minimum_heaps);
    adopt(results_.own_minimum_heaps, original.own_minimum_heaps);
  }
  if (untried_.size() == experiment_.workloads.size()) recipe_.default_heap = default_heap;
  const std::vector<std::string> lines = differences_from_original(experiment_, tools_);
  results_.provenance["repeat of"] = folder.filename();
  results_.provenance["unlike the original"] = lines.empty() ? "nothing" : fmt::to_string(fmt::join(lines, "; "));
}

void Comparison::supersede_changed_workloads() {
  std::set<size_t> tried;
  for (const auto& [trial, run] : folder_.finished_runs()) tried.insert(trial.workload);
  std::set<size_t> changed;
  std::map<std::string, FileDigests> files;
  for (size_t i = 0; i < experiment_.workloads.size(); i++) {
    const Variant& workload = experiment_.workloads[i];
    FileDigests& before = recipe_.files[workload.name];
    inputs_.drop_outputs(workload, before);
    const auto changes = differences(before, files[workload.name] = inputs_.digests_of(workload, before));
    if (changes.empty()) {
      const bool has_heap =
          results_.minimum_heaps.contains(workload.name) || results_.own_minimum_heaps.contains(workload.name);
      if (!tried.contains(i) && !has_heap) untried_.insert(i);
      continue;
    }
    untried_.insert(i);
    if (tried.contains(i)) {
      changed.insert(i);
      fmt::print(stderr, "{}: {}, so its runs are made anew.\n", workload.name, changes[0]);
    }
  }
  if (!changed.empty()) folder_.supersede(changed);
  for (size_t i : untried_) {
    results_.minimum_heaps.erase(experiment_.workloads[i].name);
    results_.own_minimum_heaps.erase(experiment_.workloads[i].name);
  }
  recipe_.files = files;
}

void Comparison::find_minimum_heaps() {
  auto is_needed = [&](bool own) {
    return std::ranges::any_of(
        experiment_.heaps, [&](const HeapChoice& heap) { return heap.multiple > 0 && heap.is_of_own_minimum == own; });
  };
  for (size_t i = 0; i < runners_.size(); i++) {
    const Variant& workload = experiment_.workloads[i];
    if (is_needed(false) && !results_.minimum_heaps.contains(workload.name)) {
      const size_t bytes = minimum_heap(i, preset_contender(kBaseline), true);
      results_.minimum_heaps[workload.name] = bytes;
    }
    if (!is_needed(true) || results_.own_minimum_heaps.contains(workload.name)) continue;
    std::map<std::string, size_t> own;
    for (const Contender& contender : contenders_) {
      if (contender.can_run(workload)) own[contender.name] = minimum_heap(i, contender, false);
    }
    results_.own_minimum_heaps[workload.name] = own;
  }
  // A heap that is too large is refused before any run.
  for (const Trial& trial : folder_.trials()) heap_bytes_of(experiment_, trial, results_);
  save();
}

size_t Comparison::minimum_heap(size_t workload, Contender contender, bool is_required) {
  if (contender.kind == Kind::jemalloc) return 0;
  const size_t busiest = busiest_like(experiment_, workload);
  const Variant& variant = experiment_.workloads[busiest];
  contender.config.initial_heap = contender.config.max_heap = 0;
  auto key = [&] {
    return digest(fmt::format("{} {} {} {} {} {} {}", results_.identity["build"], variant.directory.string(),
                              contender.jdk.string(), contender_digest(contender), workload_digest(variant),
                              recipe_.files[variant.name], experiment_.timeout_seconds));
  };
  MinimumHeap minimum{recall_minimum_heap(key()).value_or(0)};
  if (minimum.bytes == 0) {
    minimum = search_minimum_heap(variant, contender, experiment_.timeout_seconds, [&](size_t bytes, double seconds) {
      Measurement measured;
      watch(busiest, [&] {
        return (measured = runners_[busiest].probe(contender, bytes, seconds, folder_.path() / kProbeFolder)).outcome;
      });
      return measured;
    });
    if (minimum.bytes != 0) remember_minimum_heap(key(), minimum.bytes);
  }
  untried_.erase(workload);
  if (minimum.bytes != 0) return minimum.bytes;
  const std::string failure =
      fmt::format("{} has no minimum heap: on {} with {} its outcome is {}", variant.name, contender.name,
                  gc::format_size(own_heap_bytes(contender)), name_of(minimum.in_default_heap));
  if (is_required)
    throw gc::InputError(fmt::format("{}; see {}", failure, (folder_.path() / kProbeFolder / kErrorsFile).string()));
  gc::warn(failure);
  return 0;
}

void Comparison::save() {
  Provenance machines;
  for (const Run& run : results_.runs) merge(machines, read_machine_facts(run.place));
  Provenance facts = software_facts(experiment_, tools_);
  for (const auto& [workload, files] : recipe_.files) merge(facts, jar_facts(files));
  facts.merge(machines);
  std::erase_if(results_.provenance, [](const auto& fact) { return fact.first.starts_with("jar "); });
  facts.merge(results_.provenance);
  facts.merge(machine_facts());
  results_.provenance = facts;
  results_.recipe_json = write_recipe(experiment_, recipe_, folder_.path());
  write_manifest(results_, folder_.path());
}

/// Makes a run, and stops the experiment unless it had the same build and files as the workload's other runs.
void Comparison::watch(size_t workload, const std::function<Outcome()>& run) {
  const Variant& variant = experiment_.workloads[workload];
  Outcome outcome = Outcome::ok;
  FileDigests& expected = recipe_.files[variant.name];
  const FileDigests files = inputs_.watch(variant, expected, [&] { outcome = run(); });
  if (build_stamp(experiment_, tools_) != build_stamp_) {
    throw gc::InputError("gclab or a JDK was replaced in mid-experiment; the same command goes on if it is as before");
  }
  inputs_.drop_outputs(variant, expected);
  const std::vector<std::string> changes = differences(expected, files);
  const bool is_first = untried_.erase(workload) > 0;
  if (!changes.empty()) {
    if (!is_first) stop_for_change(variant, changes[0]);
    expected = files;
    save();
  }
  if (outcome == Outcome::ok) inputs_.confirm(variant, files);
}

Run Comparison::run_trial(const Trial& trial, const fs::path& folder) {
  const size_t bytes = heap_bytes_of(experiment_, trial, results_);
  Contender contender = contenders_[trial.contender];
  if (bytes == 0 && recipe_.default_heap != default_heap_here())
    contender = with_default_heap(contender, recipe_.default_heap);
  Run run{.conditions = experiment_.workloads[trial.workload].conditions(), .number = trial.run, .folder = folder};
  run.conditions.config = contender.name;
  run.conditions.heap = experiment_.heaps[trial.heap].label;
  run.conditions.heap_bytes = bytes != 0 ? bytes : own_heap_bytes(contender);
  run.conditions.collector = contender.collector;
  run.conditions.runtime = runtimes_[trial.contender];
  run.conditions.setting = contender.setting;
  run.place = folder_.path() / folder;
  watch(trial.workload, [&] {
    run.measured = runners_[trial.workload].run(contender, bytes, experiment_.timeout_seconds, run.place);
    return run.measured.outcome;
  });
  write_machine_facts(run.place);
  write_file(run.place / kRowFile, runs_csv({&run, 1}));
  // As it was rounded, so that an experiment sums up the same whether or not it was interrupted.
  return folder_.run_in(folder).at(0);
}

void Comparison::gather(const std::map<Trial, Run>& finished) {
  results_.runs.clear();
  for (const auto& [trial, run] : finished) results_.runs.push_back(run);
}

Results Comparison::run_all() {
  std::map<Trial, Run> finished = folder_.finished_runs();
  gather(finished);
  folder_.write_runs(results_.runs);
  {
    Progress progress(finished.size(), size());
    for (size_t i = 0; i < size(); i++) {
      if (finished.contains(folder_.trials()[i])) continue;
      const Run run = run_trial(folder_.trials()[i], folder_.of_run(i));
      finished[folder_.trials()[i]] = run;
      folder_.append(run);
      progress.add(run);
    }
  }
  gather(finished);
  check_outputs(results_);
  folder_.write_runs(results_.runs);
  auto checked = results_.runs.begin();
  for (auto& [trial, run] : finished) run = *checked++;
  test_goal(finished);
  save();
  return results_;
}

void Comparison::test_goal(const std::map<Trial, Run>& finished) {
  auto fresh_run = [&](const Trial& trial, const Trial& leader) {
    const fs::path folder = folder_.of_fresh_run(trial, leader);
    const std::vector<Run> earlier = folder_.run_in(folder);
    Run run = earlier.empty() ? run_trial(trial, folder) : earlier[0];
    const Run& model = finished.at(leader);
    if (run.measured.outcome == Outcome::ok && experiment_.workloads[trial.workload].check_output &&
        run.measured.output_digest != model.measured.output_digest) {
      run.measured.outcome = Outcome::wrong_output;
    }
    if (earlier.empty()) fmt::print(stderr, "[goal] {}\n", progress_text(run));
    return run;
  };
  Confirmation confirmation;
  if (experiment_.goal) confirmation = confirm(experiment_, *experiment_.goal, finished, fresh_run);
  results_.choices = confirmation.choices;
  folder_.write_goal(confirmation);
}

void Comparison::run_task(size_t task, size_t tasks) {
  size_t begin = size() * (task - 1) / tasks;
  size_t end = size() * task / tasks;
  Progress progress(0, end - begin);
  for (size_t i = begin; i < end; i++) {
    FolderLock lock(folder_.path() / folder_.of_run(i), FolderLock::kExclusive);
    if (lock.is_held() && !fs::exists(folder_.path() / folder_.of_run(i) / kRowFile))
      progress.add(run_trial(folder_.trials()[i], folder_.of_run(i)));
  }
}

}  // namespace lab
