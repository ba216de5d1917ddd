#pragma once

#include "lab/experiments/recipe.h"
#include "lab/experiments/results_folder.h"
#include "lab/experiments/runner.h"

namespace lab {

/// Makes the runs of an experiment in its folder. All that it does throws InputError.
class Comparison {
 public:
  /// Takes over the earlier work in the folder, and finds the minimum heaps. The tasks of a job array share a folder
  /// where that is done, and write only their own runs' files. `later_files` are those that the caller will write: if
  /// one is the user's, that is found out now.
  Comparison(const Experiment& experiment, const std::filesystem::path& folder, const Tools& tools,
             FolderLock::Mode mode, const std::vector<std::filesystem::path>& later_files = {});

  const std::filesystem::path& folder() const { return folder_.path(); }
  size_t size() const { return folder_.trials().size(); }

  /// Makes the missing runs, and tests the goal.
  Results run_all();

  /// A task has a stretch of the schedule, so that what differs between machines falls on all contenders alike.
  void run_task(size_t task, size_t tasks);

 private:
  void describe();
  void adopt_earlier_results();
  void adopt_original();
  void supersede_changed_workloads();
  void find_minimum_heaps();
  size_t minimum_heap(size_t workload, Contender contender, bool is_required);
  void save();

  void watch(size_t workload, const std::function<Outcome()>& run);
  Run run_trial(const Trial& trial, const std::filesystem::path& folder);
  void gather(const std::map<Trial, Run>& finished);
  void test_goal(const std::map<Trial, Run>& finished);

  const Experiment& experiment_;
  const Tools& tools_;
  const std::vector<Contender> contenders_;  ///< As they are run.
  const std::vector<Runner> runners_;        ///< By workload.
  const ResultsFolder folder_;
  const std::string build_stamp_;
  Inputs inputs_;
  std::vector<std::string> runtimes_;  ///< By contender.
  std::set<size_t> untried_;  ///< The workloads of which the folder has no result yet, so that their files may change.
  Recipe recipe_;
  Results results_;
};

}  // namespace lab
