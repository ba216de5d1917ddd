#pragma once

#include "lab/teach/script.h"
#include "lab/tools.h"

// The viewer's pages. Each is one HTML file that needs nothing else. All throw InputError.

namespace lab::teach {

/// Plays a scenario or runs its Java programs.
std::string lesson_page(const Script& script, const Tools& tools);

/// For a file that -XX:GCHeapMap wrote.
std::string heap_map_page(const std::filesystem::path& file);

}  // namespace lab::teach
