#pragma once

#include <functional>

#include "lab/experiments/experiment.h"

// The best of many settings owes some of its lead to luck. So the runs that chose it say nothing of how good it is, and
// every figure that is reported of it comes from fresh ones.

namespace lab {

constexpr const char* kGoalFile = "goal.csv";

/// Makes a fresh run of `trial`, as part of the test of `leader`.
using FreshRun = std::function<Run(const Trial& trial, const Trial& leader)>;

struct Confirmation {
  std::vector<Choice> choices;
  std::vector<Run> runs;
  Table table;  ///< A row for each choice.
};

/// The count of fresh runs of each setting that is tested.
int fresh_runs_of(const Experiment& experiment);

/// Chooses the setting that best meets the experiment's goal, for each workload and heap, and tests it.
Confirmation confirm(const Experiment& experiment, const Goal& goal, const std::map<Trial, Run>& runs,
                     const FreshRun& fresh_run);

}  // namespace lab
