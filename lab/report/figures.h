#pragma once

#include <filesystem>
#include <map>

#include "lab/table.h"

namespace lab {

struct Figure {
  const char* name;  ///< Of its files, and in scripts/plot.py.
  const char* title;
  const char* caption;
};

/// Draws figures with scripts/plot.py.
class Plotter {
 public:
  /// Finds a Python that has matplotlib. Throws InputError, which names the package.
  Plotter();

  /// Writes each table as CSV into `folder`, and its figure beside it as SVG, PDF and PNG. Returns the figures, in
  /// the order in which to read them.
  std::vector<Figure> draw(const std::map<std::string, Table>& data, const std::filesystem::path& folder) const;

 private:
  std::string python_;
};

/// Removes the files of an earlier draw().
void remove_figures(const std::filesystem::path& folder);

}  // namespace lab
