#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "cli/commands.h"
#include "gc/config/input.h"
#include "vm/launcher/launcher.h"

namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  int (*run)(const cli::Words&);
};

constexpr std::array kCommands = {
    Command{"java", "Runs a Java program, as java does", "-XX:GCConfig=copying -Xlog:gc -jar app.jar", vm::launch},
    Command{"run", "Runs one workload on one collector", "binary-trees --config mark-sweep --heap 64m",
            cli::run_command},
    Command{"compare", "Runs an experiment, and writes its report", "experiment.json --out results",
            cli::compare_command},
    Command{"report", "Reports on earlier results, statistics files or HotSpot's logs", "before after --out change",
            cli::report_command},
    Command{"check", "Tests a collector against an oracle", "tri-color --seeds 10000", cli::check_command},
    Command{"teach", "Opens a lesson, a scenario or a heap map in the viewer", "mark-sweep", cli::teach_command},
    Command{"list", "Lists configs, workloads and lessons", "--json", cli::list_command}};

void print_help(FILE* stream) {
  fmt::print(stream, "gclab runs Java and synthetic workloads on garbage collectors, and compares them.\n\n");
  for (const Command& command : kCommands) {
    fmt::print(stream, "  {0:<9}{1}\n{2:<13}gclab {0} {3}\n", command.name, command.summary, "", command.example);
  }
  fmt::print(stream, "\ngclab COMMAND --help gives a command's options, and gclab --version the version.\n");
}

int dispatch(const std::string& name, const cli::Words& words) {
  if (name == "--help" || name == "-h" || name == "help") {
    print_help(stdout);
    return 0;
  }
  if (name == "--version") {
    fmt::print("gclab {}\n", GCLAB_VERSION);
    return 0;
  }
  auto command = std::ranges::find(kCommands, std::string_view(name), &Command::name);
  if (command != kCommands.end()) return command->run(words);
  cli::Words names(kCommands.size());
  std::ranges::transform(kCommands, names.begin(), &Command::name);
  throw gc::InputError(gc::unknown_choice("command", name, names));
}

int fail(int status, std::string_view message) {
  fmt::print(stderr, "gclab: {}\n", message);
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    print_help(stderr);
    return kBadInput;
  }
  if (std::string_view(argv[1]).starts_with(vm::kVmChoice)) return vm::launch({argv + 1, argv + argc});
  try {
    int status = dispatch(argv[1], cli::Words(argv + 2, argv + argc));
    if (std::fflush(stdout) == 0) return status;
    return fail(kFailed, fmt::format("cannot write the output: {}", std::strerror(errno)));
  } catch (const gc::InputError& error) {
    return fail(kBadInput, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(kBadInput, fmt::format("{}: {}", error.path1().string(), error.code().message()));
  } catch (const std::exception& error) {
    return fail(kFailed, error.what());
  }
}
