#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/report_command.h"
#include "gc/config/option.h"
#include "lab/experiments/compare.h"
#include "vm/launcher/launcher.h"

namespace cli {
namespace {

size_t count_from(std::string_view text, std::string_view option, size_t most = lab::kMaxRuns) {
  return static_cast<size_t>(
      gc::Option{.name = "", .min = 1, .max = static_cast<double>(most), .help = ""}.parse(text, option));
}

int compare(const Arguments& arguments) {
  if (arguments.has("slurm") && arguments.has("task")) throw gc::InputError("give --slurm or --task, not both");
  const std::filesystem::path folder = arguments.has("dry-run") ? "" : out_folder(arguments);
  lab::Experiment experiment = lab::open_experiment(arguments.operand());
  if (auto runs = arguments.value("runs")) experiment.set_runs(count_from(*runs, "--runs"));
  const lab::Tools tools{std::filesystem::canonical("/proc/self/exe"), vm::find_jdk};
  lab::name_differences(experiment, tools);
  if (arguments.has("dry-run")) {
    lab::print_plan(experiment);
    return 0;
  }
  if (auto tasks = arguments.value("slurm")) {
    lab::prepare_job_array(experiment, folder, tools, count_from(*tasks, "--slurm"));
  } else if (auto task = arguments.value("task")) {
    size_t slash = task->find('/');
    if (slash == std::string::npos) throw gc::InputError("--task: write the task and their count, as in 2/8");
    size_t count = count_from(task->substr(slash + 1), "--task");
    lab::run_task(experiment, folder, tools, count_from(task->substr(0, slash), "--task", count), count);
  } else {
    lab::compare(experiment, folder, tools, report_options(arguments));
  }
  return 0;
}

}  // namespace

Command compare_command() {
  return {
      .name = "compare",
      .summary = "Runs an experiment, and writes its report",
      .operand = "EXPERIMENT.json|DIR",
      .details =
          "There are experiments to start from in configs/experiments, which is installed in share/gclab.\n"
          "Given a folder of results, it repeats their experiment in the same heaps, and names what differs here.",
      .options = with_report_options(
          {{"out", "DIR", "Where runs.csv, summary.csv and report.html go. An unfinished experiment there goes on."},
           {"runs", "N", "Repeats of each combination, in place of the experiment's. More runs top a folder up."},
           {"dry-run", nullptr, "Counts the runs, and makes none."},
           {"slurm", "TASKS",
            "Prepares a Slurm job array of this many tasks, 1000 at most, and prints how to submit and merge it."},
           {"task", "I/TASKS", "Makes the runs of one task of a prepared job array."}}),
      .examples = {"experiment.json --out results", "experiment.json --dry-run", "results --out again"},
      .run = compare};
}

}  // namespace cli
