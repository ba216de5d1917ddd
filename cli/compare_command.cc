#include <fmt/format.h>

#include "cli/arguments.h"
#include "gc/config/option.h"
#include "lab/compare.h"
#include "vm/launcher/launcher.h"

namespace cli {
namespace {

constexpr Option kNoFigures{"no-figures", nullptr, "Leaves the figures out, and needs no Python."};

std::filesystem::path out_folder(const Arguments& arguments) {
  if (!arguments.has("out")) throw gc::InputError("say where the results go, with --out DIR");
  return *arguments.value("out");
}

size_t count_from(std::string_view text, std::string_view option, size_t most = lab::kMaxRuns) {
  return static_cast<size_t>(
      gc::Option{.name = "", .min = 1, .max = static_cast<double>(most), .help = ""}.parse(text, option));
}

}  // namespace

int compare_command(const Words& words) {
  const Syntax syntax{
      "compare",
      "EXPERIMENT.json",
      "--out DIR [options]",
      {{"out", "DIR", "Where runs.csv, summary.csv and report.html go. An unfinished experiment there goes on."},
       {"dry-run", nullptr, "Counts the runs, and makes none."},
       kNoFigures,
       {"slurm", "TASKS", "Prepares a Slurm job array of this many tasks, and prints how to submit and merge it."},
       {"task", "I/TASKS", "Makes the runs of one task of a prepared job array."}}};
  auto arguments = Arguments::parse(syntax, words);
  if (!arguments) return 0;
  if (arguments->has("dry-run")) {
    lab::print_plan(lab::read_experiment(arguments->operand()));
    return 0;
  }
  if (arguments->has("slurm") && arguments->has("task")) throw gc::InputError("give --slurm or --task, not both");
  const std::filesystem::path folder = out_folder(*arguments);
  const lab::Experiment experiment = lab::read_experiment(arguments->operand());
  const lab::Tools tools{std::filesystem::canonical("/proc/self/exe"), vm::find_jdk};
  if (auto tasks = arguments->value("slurm")) {
    lab::prepare_job_array(experiment, arguments->operand(), folder, tools, count_from(*tasks, "--slurm"));
  } else if (auto task = arguments->value("task")) {
    size_t slash = task->find('/');
    if (slash == std::string::npos) throw gc::InputError("--task: write the task and their count, as in 2/8");
    size_t count = count_from(task->substr(slash + 1), "--task");
    lab::run_task(experiment, folder, tools, count_from(task->substr(0, slash), "--task", count), count);
  } else {
    lab::compare(experiment, folder, tools, {.has_figures = !arguments->has(kNoFigures.name)});
  }
  return 0;
}

int report_command(const Words& words) {
  const Syntax syntax{
      "report",
      "DIR|FILE...",
      "--out DIR [options]",
      {{"out", "DIR", "Where the report goes. An earlier report there is replaced, and nothing else."},
       {"workload", "NAME", "Shows this workload in the figures. It may be repeated.", true},
       {"heap", "HEAP", "Shows this heap, such as 2x or 64m, in the figures. It may be repeated.", true},
       kNoFigures}};
  auto arguments = Arguments::parse(syntax, words);
  if (!arguments) return 0;
  Words sources = arguments->operands();
  lab::report({sources.begin(), sources.end()}, out_folder(*arguments),
              {!arguments->has(kNoFigures.name), arguments->values("workload"), arguments->values("heap")});
  return 0;
}

}  // namespace cli
