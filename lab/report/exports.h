#pragma once

#include "lab/results.h"

// The data of a report that is there for other programs to read.

namespace lab {

constexpr const char* kPausesFile = "pauses.csv";
constexpr const char* kMinimumHeapsFile = "minimum-heaps.csv";
constexpr std::array kExportFiles = {kPausesFile, kMinimumHeapsFile};

/// The baseline's minimum heaps, and each config's own. Empty if none was sought.
Table minimum_heaps_table(const Results& results);

/// Writes those of kExportFiles that the results have data for, and removes the others. Throws InputError.
void write_exports(const Results& results, const std::filesystem::path& folder);

}  // namespace lab
