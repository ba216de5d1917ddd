#include <fmt/format.h>

#include <cstring>

#include "cli/commands.h"
#include "gc/base/resources.h"
#include "gc/config/names.h"
#include "vm/launcher/launcher.h"

namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

int dispatch(const std::string& name, const cli::Words& words) {
  if (name == "--version") {
    fmt::print("gclab {}\n", GCLAB_VERSION);
    return 0;
  }
  if (name == "--help" || name == "-h" || name == "help") {
    if (!words.empty()) return dispatch(words[0], {"--help"});
    fmt::print("{}", cli::overview());
    return 0;
  }
  const std::vector<cli::Command> commands = cli::commands();
  const cli::Command& command = gc::choose_named("command", commands, name, &cli::Command::name);
  const cli::Arguments arguments(command, words);
  if (!arguments.has("help")) return command.run(arguments);
  fmt::print("{}", cli::help_of(command));
  return 0;
}

int fail(int status, std::string_view message) {
  fmt::print(stderr, "gclab: {}\n", message);
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  gc::end_when_out_of_native_memory();
  if (argc < 2) {
    fmt::print(stderr, "{}", cli::overview());
    return kBadInput;
  }
  if (std::string_view(argv[1]).starts_with(vm::kVmChoice)) return vm::launch({argv + 1, argv + argc});
  try {
    int status = dispatch(argv[1], cli::Words(argv + 2, argv + argc));
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    return fail(kFailed, fmt::format("cannot write the output: {}", std::strerror(errno)));
  } catch (const gc::InputError& error) {
    return fail(kBadInput, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(kBadInput, fmt::format("{}: {}", error.path1().string(), error.code().message()));
  } catch (const std::exception& error) {
    return fail(kFailed, error.what());
  }
}
