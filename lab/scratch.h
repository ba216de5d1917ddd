#pragma once

#include <cstdlib>
#include <filesystem>

namespace lab {

/// A temporary folder that is removed with this.
struct Scratch {
  Scratch() {
    std::string name = std::filesystem::temp_directory_path() / "gclab-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
    path = name;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::filesystem::path path;
};

}  // namespace lab
