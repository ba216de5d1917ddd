#include "lab/experiments/results_folder.h"

#include <fmt/format.h>

#include <algorithm>

#include "lab/own_files.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRunsFolder = "runs";

fs::path usable_folder(const fs::path& given) {
  fs::path folder = fs::weakly_canonical(fs::absolute(given));
  for (const char* part : {"\"", "%p", "%t"}) {
    if (folder.string().find(part) == std::string::npos) continue;
    throw gc::InputError(fmt::format("{}: a log's path cannot have {}; choose another folder", folder.string(), part));
  }
  return folder.has_filename() ? folder : folder.parent_path();
}

std::set<std::string> names_swept_by(const Experiment& experiment) {
  std::vector<Run> samples;
  samples.reserve(experiment.workloads.size() + experiment.contenders.size());
  for (const Variant& workload : experiment.workloads) samples.push_back({workload.conditions()});
  for (const Contender& contender : experiment.contenders)
    samples.emplace_back().conditions.setting = contender.setting;
  return swept_names(samples);
}

std::string fresh_prefix(size_t workload) { return fmt::format("fresh-{}.", workload + 1); }

}  // namespace

ResultsFolder::ResultsFolder(const Experiment& experiment, const fs::path& path, FolderLock::Mode mode)
    : experiment_(experiment),
      trials_(schedule(experiment)),
      swept_(names_swept_by(experiment)),
      path_(usable_folder(path)),
      lock_(path_, mode) {
  if (!lock_.is_held()) throw gc::InputError("an experiment is running in " + path_.string() + "; let it end first");
}

void ResultsFolder::claim(std::vector<fs::path> later_files) const {
  later_files.insert(later_files.end(), {kConfirmationFile, kGoalFile});
  if (is_taken(path_ / kManifestFile)) {
    OwnFiles(path_, later_files).save();
    return;
  }
  later_files.insert(later_files.end(), {kRunsFile, kRunsFolder});
  for (const fs::path& file : later_files) {
    if (is_taken(path_ / file)) refuse_to_overwrite(path_, file.string());
  }
  // From now on, a file that is not in the ledger is the user's.
  OwnFiles(path_, {}).save();
}

fs::path ResultsFolder::of_run(size_t position) const {
  const Trial& trial = trials_[position];
  return fmt::format("{}/{:04}-{}-{}-{}", kRunsFolder, position + 1, slug(experiment_.workloads[trial.workload].name),
                     slug(experiment_.contenders[trial.contender].name), slug(experiment_.heaps[trial.heap].label));
}

fs::path ResultsFolder::of_fresh_run(const Trial& trial, const Trial& leader) const {
  return fmt::format("{}/{}{}.{}-{}.{}-{}-{}", kRunsFolder, fresh_prefix(trial.workload), leader.heap + 1,
                     leader.contender + 1, trial.heap + 1, trial.contender + 1,
                     slug(experiment_.contenders[trial.contender].name), trial.run);
}

std::vector<Run> ResultsFolder::run_in(const fs::path& folder) const {
  return read_runs(path_ / folder / kRowFile, path_);
}

/// Those in runs.csv, and those that only their own folder tells of: a task's, or one that was cut off in between.
std::map<Trial, Run> ResultsFolder::finished_runs() const {
  std::map<fs::path, Run> rows;
  for (Run& run : read_runs(path_ / kRunsFile, path_)) {
    if (run.number > experiment_.runs) {
      throw gc::InputError(fmt::format(
          "{} already has more than {} runs of a combination; raise runs, or choose another folder with --out",
          path_.string(), experiment_.runs));
    }
    rows[run.folder] = run;
  }
  std::map<Trial, Run> finished;
  for (size_t i = 0; i < trials_.size(); i++) {
    if (auto row = rows.find(of_run(i)); row != rows.end()) {
      finished[trials_[i]] = row->second;
      continue;
    }
    for (Run& run : run_in(of_run(i))) finished[trials_[i]] = run;
  }
  return finished;
}

void ResultsFolder::write_runs(std::span<const Run> runs) const {
  write_file(path_ / kRunsFile, runs_csv(runs, swept_));
}

void ResultsFolder::append(const Run& run) const {
  Table row;
  row.add(fields_of(run, swept_));
  append_to_file(path_ / kRunsFile, row.csv_rows());
}

void ResultsFolder::write_goal(const Confirmation& confirmation) const {
  OwnFiles files(path_, {kConfirmationFile, kGoalFile});
  files.begin_writing();
  if (confirmation.choices.empty()) {
    for (const char* file : {kConfirmationFile, kGoalFile}) fs::remove(path_ / file);
    return;
  }
  write_file(path_ / kConfirmationFile, runs_csv(confirmation.runs, swept_));
  write_file(path_ / kGoalFile, confirmation.table.csv());
}

void ResultsFolder::supersede(const std::set<size_t>& workloads) const {
  fs::path old;
  for (int number = 1; old.empty() || is_taken(old); number++) old = path_ / fmt::format("superseded-{}", number);
  for (const fs::path& folder : {old, path_}) fs::create_directories(folder / kRunsFolder);
  Results stale = read_manifest(path_);
  std::vector<Run> kept;
  for (const auto& [trial, run] : finished_runs())
    (workloads.contains(trial.workload) ? stale.runs : kept).push_back(run);
  stale.planned_runs = stale.runs.size();
  stale.choices.clear();
  write_file(old / kRunsFile, runs_csv(stale.runs));
  write_manifest(stale, old);
  for (const Run& run : stale.runs) {
    if (is_taken(run.place)) fs::rename(run.place, old / run.folder);
  }
  for (const fs::path& run : std::vector<fs::path>(fs::directory_iterator(path_ / kRunsFolder), {})) {
    auto is_of = [&](size_t workload) { return run.filename().string().starts_with(fresh_prefix(workload)); };
    if (std::ranges::any_of(workloads, is_of)) fs::rename(run, old / kRunsFolder / run.filename());
  }
  write_runs(kept);
  fmt::print(stderr, "The earlier runs are now in {}.\n", old.string());
}

}  // namespace lab
