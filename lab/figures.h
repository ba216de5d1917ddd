#pragma once

#include "lab/summary.h"

namespace lab {

/// Draws figures with scripts/plot.py.
class Plotter {
 public:
  /// Finds a Python that has matplotlib. Throws InputError, which names the package.
  Plotter();

  /// Writes each workload's data as CSV into `folder`, and its figures beside that. Returns each workload's SVG files.
  std::vector<std::vector<std::filesystem::path>> draw(const std::vector<std::span<const Summary>>& workloads,
                                                       const std::filesystem::path& folder) const;

 private:
  std::string python_;
};

}  // namespace lab
