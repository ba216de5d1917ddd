#pragma once

#include "lab/experiments/experiment.h"

namespace lab {

/// In a sweep, stands for both of the options that -Xmn sets.
constexpr std::string_view kNursery = "nursery";

/// What a sweep's key looks like if it is a flag. Its last group is the name of a -XX flag.
constexpr const char* kSweptFlagPattern = R"(^(-Xmn|-XX:[+-]?(\w+)=?)$)";

/// Replaces each config and each workload by one for every combination of values of those swept options, flags,
/// parameters and seeds that it has. Throws InputError.
void apply_sweep(Experiment& experiment, const gc::JsonValue& sweep);

}  // namespace lab
