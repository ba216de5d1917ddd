#pragma once

#include "lab/experiments/experiment.h"
#include "lab/tools.h"

// Digests of what decides a result, so that results which cannot be compared are never mixed. The files that a workload
// reads are in inputs.h.

namespace lab {

/// Of the workload's program, parameters and seed.
std::string workload_digest(const Variant& workload);

/// Of its collector and settings, whatever its name.
std::string contender_digest(const Contender& contender);

/// Of the executable and its VM.
std::string gclab_digest(const Tools& tools);

/// Changes when gclab or a JDK is replaced, and is quick to get.
std::string build_stamp(const Experiment& experiment, const Tools& tools);

/// Under "experiment", a digest of the design, whatever its file's layout, its count of runs and its goal. Under
/// "build", one of gclab and the JDKs.
std::map<std::string, std::string> identity_of(const Experiment& experiment, const Tools& tools);

}  // namespace lab
