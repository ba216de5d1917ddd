#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lab::teach {

struct Lesson {
  std::string name;
  std::filesystem::path file;
};

/// Those that come with gclab, in the order of a course. Throws InputError.
std::vector<Lesson> lessons();

}  // namespace lab::teach
