#pragma once

#include <string>

// JSON Schemas of the files that users write, with this build's collectors and workloads. They take the usual spelling
// of each name and value, which is what an editor should complete, and leave to gclab what one value demands of
// another.

namespace lab {

std::string config_schema();
std::string experiment_schema();
std::string workload_schema();

}  // namespace lab
