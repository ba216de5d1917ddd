#include "cli/arguments.h"
#include "lab/compare.h"
#include "vm/launcher/launcher.h"

namespace cli {

int compare_command(const Words& words) {
  const Syntax syntax{"compare",
                      "EXPERIMENT.json",
                      "--out DIR",
                      {{"out", "DIR", "Where runs.csv, summary.csv and report.html go. It must hold no results yet."}}};
  auto arguments = Arguments::parse(syntax, words);
  if (!arguments) return 0;
  if (!arguments->has("out")) throw gc::InputError("say where the results go, with --out DIR");
  lab::compare(lab::read_experiment(arguments->operand()), *arguments->value("out"),
               {std::filesystem::canonical("/proc/self/exe"), vm::find_jdk});
  return 0;
}

}  // namespace cli
