#pragma once

#include "lab/experiments/experiment.h"
#include "lab/experiments/runner.h"
#include "lab/report/report.h"

// An experiment's folder belongs to one design and one build. Each function here goes on from the runs that it holds,
// and throws InputError if those are another's. A run that fails is a result like any other.

namespace lab {

/// Reads an experiment's file, or the experiment that a folder of results was made by. Throws InputError.
Experiment open_experiment(const std::filesystem::path& source);

/// For an experiment from a folder of results, tells standard error of each jar, JDK or build that differs here.
void name_differences(const Experiment& experiment, const Tools& tools);

/// Makes the missing runs, with progress on standard error, and then the report.
void compare(const Experiment& experiment, const std::filesystem::path& folder, const Tools& tools,
             const ReportOptions& options);

/// Says how many runs the experiment has. It runs nothing, and writes nothing.
void print_plan(const Experiment& experiment);

/// Finds the minimum heaps, and writes the script of a Slurm job array of at most that many tasks.
void prepare_job_array(const Experiment& experiment, const std::filesystem::path& folder, const Tools& tools,
                       size_t tasks);

/// Makes the runs of one task, from 1, of a prepared job array. compare() merges the tasks' runs.
void run_task(const Experiment& experiment, const std::filesystem::path& folder, const Tools& tools, size_t task,
              size_t tasks);

}  // namespace lab
