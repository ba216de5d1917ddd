#pragma once

#include <filesystem>
#include <functional>

namespace lab {

/// What experiments and lessons run, which the command line knows and lab does not.
struct Tools {
  std::filesystem::path gclab;
  std::function<std::filesystem::path()> find_jdk;  ///< Called for Java programs only.
};

}  // namespace lab
