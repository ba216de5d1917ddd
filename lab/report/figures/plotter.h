#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace lab {

constexpr std::array kPictureFormats = {".svg", ".pdf", ".png"};

/// In points of 1/72 inch, as all widths are. It spans both columns of a paper.
constexpr double kDefaultFigureWidth = 7 * 72;

/// Reads a length like "3.33in". Throws InputError.
double parse_width(std::string_view text);

/// The contents of files, by their paths.
using FileTexts = std::map<std::filesystem::path, std::string>;

/// Draws figures from their CSV files: Node.js runs the page's own charts, and librsvg makes PDF and PNG of them.
class Plotter {
 public:
  /// Throws InputError, which names the package, if a tool is missing.
  explicit Plotter(double width);

  /// A file's name starts with that of its figure. Returns the pictures that belong beside them. Throws InputError.
  FileTexts draw(const FileTexts& tables) const;

 private:
  double width_;
};

/// Draws figures again, beside their CSV files. Throws InputError.
void plot(const std::vector<std::filesystem::path>& files, double width);

}  // namespace lab
