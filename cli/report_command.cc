#include "cli/report_command.h"

#include "cli/commands.h"
#include "gc/config/input.h"

namespace cli {
namespace {

int report(const Arguments& arguments) {
  Words sources = arguments.operands();
  lab::report({sources.begin(), sources.end()}, out_folder(arguments), report_options(arguments));
  return 0;
}

}  // namespace

std::vector<Option> with_report_options(std::vector<Option> options) {
  options.insert(options.end(),
                 {{"baseline", "CONFIG", "Normalises figures and tables to this config."},
                  {"width", "LENGTH", "The width of figures and LaTeX tables, such as 3.33in, 85mm or 241pt."},
                  {"no-figures", nullptr, "Leaves the figures out, and needs no Node.js."}});
  return options;
}

lab::ReportOptions report_options(const Arguments& arguments) {
  const auto width = arguments.value("width");
  return {.has_figures = !arguments.has("no-figures"),
          .workloads = arguments.values("workload"),
          .heaps = arguments.values("heap"),
          .baseline = arguments.value("baseline").value_or(""),
          .width = width ? std::optional(lab::parse_width(*width)) : std::nullopt};
}

std::filesystem::path out_folder(const Arguments& arguments) {
  if (!arguments.has("out")) throw gc::InputError("say where the results go, with --out DIR");
  return *arguments.value("out");
}

Command report_command() {
  return {.name = "report",
          .summary = "Reports on earlier results, statistics files or HotSpot's logs",
          .operand = "DIR|FILE...",
          .options = with_report_options(
              {{"out", "DIR", "Where the report goes. An earlier report there is replaced, and nothing else."},
               {"workload", "WORKLOAD", "Shows this workload in the figures. It may be repeated.", true},
               {"heap", "HEAP", "Shows this heap, such as 2x or 64m, in the figures. It may be repeated.", true}}),
          .examples = {"before after --out change", "g1.log stats.json --out logs"},
          .run = report};
}

}  // namespace cli
