#pragma once

#include "lab/experiment.h"
#include "lab/runner.h"

namespace lab {

/// Runs the experiment, with progress on standard error and a table on standard output, and leaves its results in
/// `folder`. A run that fails is a result like any other. Throws InputError, also if the folder has results already.
void compare(const Experiment& experiment, const std::filesystem::path& folder, const Tools& tools);

}  // namespace lab
