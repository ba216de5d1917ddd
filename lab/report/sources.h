#pragma once

#include "lab/results.h"

namespace lab {

/// Joins folders of results, statistics files and logs. Each file, or the files of one rotated log, is a config of its
/// own. Where there are several folders, each run's conditions name its own. Throws InputError.
Results read_sources(const std::vector<std::filesystem::path>& given);

}  // namespace lab
