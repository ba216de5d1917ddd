#pragma once

#include "lab/experiments/confirmation.h"
#include "lab/files.h"

namespace lab {

/// Where the probes for a minimum heap run, in a folder of results.
constexpr const char* kProbeFolder = "runs/minimum-heap";

/// Where an experiment's runs are kept. It holds the folder's lock. All that it does throws InputError.
class ResultsFolder {
 public:
  ResultsFolder(const Experiment& experiment, const std::filesystem::path& path, FolderLock::Mode mode);

  const std::filesystem::path& path() const { return path_; }
  /// In the order in which they run.
  const std::vector<Trial>& trials() const { return trials_; }

  /// Refuses the folder if a file that the experiment writes, or one of `later_files`, is the user's.
  void claim(std::vector<std::filesystem::path> later_files) const;

  /// A run's own folder, relative to this one.
  std::filesystem::path of_run(size_t position) const;
  std::filesystem::path of_fresh_run(const Trial& trial, const Trial& leader) const;

  /// The run in such a folder, or none if it has not ended.
  std::vector<Run> run_in(const std::filesystem::path& folder) const;
  std::map<Trial, Run> finished_runs() const;

  void write_runs(std::span<const Run> runs) const;
  void append(const Run& run) const;
  /// Removes the files of an earlier goal if there is none now.
  void write_goal(const Confirmation& confirmation) const;

  /// Moves the runs of these workloads to a folder of results of their own.
  void supersede(const std::set<size_t>& workloads) const;

 private:
  const Experiment& experiment_;
  const std::vector<Trial> trials_;
  const std::set<std::string> swept_;
  const std::filesystem::path path_;
  const FolderLock lock_;
};

}  // namespace lab
