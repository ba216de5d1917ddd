#pragma once

#include "lab/experiments/experiment.h"
#include "lab/experiments/runner.h"

// Digests of all that decides a result, so that results which cannot be compared are never mixed.

namespace lab {

/// Of the workload's program and input: its parameters, and the jars, source file or main class that it names.
std::string workload_digest(const workloads::Workload& workload, int64_t seed);

/// Under "experiment", a digest of the design, whatever its file's layout, and under "build" one of gclab and the JDKs.
std::map<std::string, std::string> identity_of(const Experiment& experiment, const Tools& tools);

}  // namespace lab
