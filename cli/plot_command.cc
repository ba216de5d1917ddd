#include "cli/commands.h"
#include "lab/report/figures/plotter.h"

namespace cli {
namespace {

int plot(const Arguments& arguments) {
  const Words files = arguments.operands();
  const auto width = arguments.value("width");
  lab::plot({files.begin(), files.end()}, width ? lab::parse_width(*width) : lab::kDefaultFigureWidth);
  return 0;
}

}  // namespace

Command plot_command() {
  return {.name = "plot",
          .summary = "Draws a report's figures again, from their CSV files",
          .operand = "FILE...",
          .details = "A file's name starts with that of its figure. The SVG, PDF and PNG files beside it are replaced.",
          .options = {{"width", "LENGTH", "The figures' width, such as 3.33in, 85mm or 241pt. The default is 7in."}},
          .examples = {"pauses.csv --width 3.33in"},
          .run = plot};
}

}  // namespace cli
