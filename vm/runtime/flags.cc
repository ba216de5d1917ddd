#include "vm/runtime/flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "vm/runtime/runtime.h"

namespace vm {
namespace {

using gc::Flag;
using gc::FlagOrigin;

constexpr bool kManageable = true;

constinit std::mutex flags_mutex;

/// Needs flags_mutex.
std::vector<Flag>& present_flags() {
  static std::vector<Flag>& flags = *[] {
    const Options& options = runtime().options;
    auto* all = new std::vector(runtime().heap.settings().flags());
    all->insert(all->end(), options.flags.begin(), options.flags.end());
    std::ranges::sort(*all, {}, &Flag::name);
    for (size_t i = 0; i < options.arguments.size(); i++) {
      for (const gc::FlagWords& words : gc::take_apart(options.arguments[i])) {
        auto flag = std::ranges::find(*all, words.name, &Flag::name);
        if (flag == all->end() || flag->origin == FlagOrigin::standard) continue;
        flag->origin = options.origins[i];
      }
    }
    return all;
  }();
  return flags;
}

/// Needs flags_mutex.
Flag* find_present(std::string_view name) {
  auto found = std::ranges::find(present_flags(), name, &Flag::name);
  return found == present_flags().end() ? nullptr : &*found;
}

gc::FlagValue value_of(std::string_view name) {
  std::optional<Flag> flag = find_flag(name);
  if (!flag) fatal(fmt::format("the flag {} is not declared", name));
  return flag->value;
}

}  // namespace

std::vector<Flag> declared_flags() {
  return {
      {"AutoBoxCacheMax", int64_t{128}},
      {"BytecodeVerificationRemote", true},
      {"DisableAttachMechanism", false},
      {"ExitOnOutOfMemoryError", false},
      {"HeapDumpAfterFullGC", false, kManageable},
      {"HeapDumpBeforeFullGC", false, kManageable},
      {"HeapDumpGzipLevel", int64_t{0}, kManageable},
      {"HeapDumpOnOutOfMemoryError", false, kManageable},
      {"HeapDumpPath", std::string(), kManageable},
      {"IgnoreUnrecognizedVMOptions", false},
      {"MaxDirectMemorySize", size_t{0}},
      {"MaxMetaspaceSize", size_t{SIZE_MAX}},
      {"MetaspaceSize", size_t{21} << 20},
      {"PerfDisableSharedMem", false},
      {"PrintCommandLineFlags", false},
      {"PrintConcurrentLocks", false, kManageable},
      {"PrintFlagsFinal", false},
      {"ShowCodeDetailsInExceptionMessages", true},
      {"StartAttachListener", false},
      {"ThreadStackSize", int64_t{1024}},
      {"TraceClassLoading", false},
      {"TraceClassUnloading", false},
      {"UsePerfData", true},
      // Facts of the object layout, which libraries read to work out objects' sizes. See idle_flags.cc.
      {"ObjectAlignmentInBytes", int64_t{gc::kWordBytes}},
      {"UseCompressedOops", true},
  };
}

std::vector<Flag> all_flags() {
  std::lock_guard lock(flags_mutex);
  return present_flags();
}

std::optional<Flag> find_flag(std::string_view name) {
  std::lock_guard lock(flags_mutex);
  const Flag* flag = find_present(name);
  return flag != nullptr ? std::optional(*flag) : std::nullopt;
}

bool flag_is_on(std::string_view name) { return std::get<bool>(value_of(name)); }
std::string flag_text(std::string_view name) { return std::get<std::string>(value_of(name)); }

void set_flag(std::string_view name, std::string_view value, FlagOrigin origin) {
  std::lock_guard lock(flags_mutex);
  Flag* flag = find_present(name);
  if (flag == nullptr) throw gc::InputError(fmt::format("flag '{}' does not exist", name));
  if (!flag->manageable) throw gc::InputError(fmt::format("flag '{}' cannot be changed", name));
  flag->value = flag->parse(value, "flag value");
  flag->origin = origin;
}

std::string changed_flags_line() { return gc::changed_flags(all_flags()) + "\n"; }

std::string flags_table() {
  constexpr std::array kTypes = {"bool", "intx", "size_t", "double", "ccstr"};
  constexpr std::array kOrigins = {"default",   "command line", "environment", "config file",
                                   "ergonomic", "management",   "attach"};
  std::string table = "[Global flags]\n";
  for (const Flag& flag : all_flags()) {
    table += fmt::format("{:>9} {:<40} = {:<30} {:>20} {{{}}}\n", kTypes.at(flag.value.index()), flag.name,
                         flag.value_text(), flag.manageable ? "{manageable}" : "{product}",
                         kOrigins.at(static_cast<size_t>(flag.origin)));
  }
  return table;
}

void print_flags_if_asked() {
  if (flag_is_on("PrintCommandLineFlags")) fmt::print("{}", changed_flags_line());
  if (flag_is_on("PrintFlagsFinal")) fmt::print("{}", flags_table());
  std::fflush(stdout);
}

}  // namespace vm
