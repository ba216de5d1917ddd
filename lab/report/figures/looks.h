#pragma once

#include <map>
#include <string>
#include <vector>

namespace lab {

struct Look {
  std::string colour;
  std::string marker;  ///< One of Vega's shapes.
};

/// A line or a row of a figure.
struct Drawn {
  std::string name;
  std::string collector;
};

/// By name. The first of each collector has that collector's look, which is the same in every report, and the others
/// take those that are left.
std::map<std::string, Look> choose_looks(const std::vector<Drawn>& all);

}  // namespace lab
