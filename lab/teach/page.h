#pragma once

#include "lab/runner.h"
#include "lab/teach/script.h"

// The viewer's pages. Each is one HTML file that needs nothing else. All throw InputError.

namespace lab::teach {

/// Plays a scenario or runs its Java programs.
std::string lesson_page(const Script& script, const Tools& tools);

/// For a file that -XX:GCHeapMap wrote.
std::string heap_map_page(const std::filesystem::path& file);

struct Lesson {
  std::string name;
  std::filesystem::path file;
};

/// Those that come with gclab, in the order of a course.
std::vector<Lesson> lessons();

}  // namespace lab::teach
