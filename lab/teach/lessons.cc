#include "lab/teach/lessons.h"

#include <set>

#include "gc/config/data_directory.h"

namespace lab::teach {

namespace fs = std::filesystem;

std::vector<Lesson> lessons() {
  std::vector<Lesson> all;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(gc::data_directory() / "teach/lessons"), {})) {
    // A number in front of each name gives the order.
    std::string stem = file.stem();
    if (file.extension() == ".scenario") all.push_back({stem.substr(stem.find('-') + 1), file});
  }
  return all;
}

}  // namespace lab::teach
