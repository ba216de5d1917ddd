#include "vm/runtime/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <optional>
#include <span>

#include "gc/config/settings.h"
#include "vm/launcher/launcher.h"

namespace vm {
namespace {

constexpr size_t kMinStackBytes = 128 << 10;
constexpr size_t kMaxStackBytes = 1 << 30;

struct ModuleOption {
  std::string_view flag;
  std::string_view property;
  bool repeats;
};

/// The JDK reads these from system properties.
constexpr ModuleOption kModuleOptions[] = {
    {"--add-exports", "jdk.module.addexports", true},
    {"--add-opens", "jdk.module.addopens", true},
    {"--add-reads", "jdk.module.addreads", true},
    {"--add-modules", "jdk.module.addmods", true},
    {"--patch-module", "jdk.module.patch", true},
    {"--enable-native-access", "jdk.module.enable.native.access", true},
    {"--limit-modules", "jdk.module.limitmods", false},
    {"--module-path", "jdk.module.path", false},
    {"--upgrade-module-path", "jdk.module.upgrade.path", false},
};

struct Switch {
  std::string_view name;
  bool Options::* value;
  bool when_on;
};

constexpr Switch kSwitches[] = {
    {"DisableExplicitGC", &Options::explicit_gc, false},
    {"ShowCodeDetailsInExceptionMessages", &Options::null_details, true},
    {"BytecodeVerificationRemote", &Options::verify, true},
};

/// What these ask for is how gclab always runs.
constexpr std::string_view kRedundant[] = {"-Xint",
                                           "-Xshare:off",
                                           "-Xshare:auto",
                                           "-Xverify:remote",
                                           "-Xverify:all",
                                           "-Xverify",
                                           "-XX:-UsePerfData",
                                           "-XX:-OmitStackTraceInFastThrow",
                                           "-XX:+UnlockExperimentalVMOptions",
                                           "-XX:+UnlockDiagnosticVMOptions"};
constexpr std::string_view kCompilerFlags[] = {"-Xmixed",
                                               "-Xcomp",
                                               "-Xbatch",
                                               "-XX:+TieredCompilation",
                                               "-XX:-TieredCompilation",
                                               "-XX:TieredStopAtLevel=",
                                               "-XX:CICompilerCount=",
                                               "-XX:ReservedCodeCacheSize="};
constexpr std::string_view kAgentFlags[] = {"-javaagent:", "-agentlib:", "-agentpath:", "-Xrun"};

std::vector<std::string> split(std::string_view text, const char* separators) {
  std::vector<std::string> parts;
  boost::split(parts, text, boost::is_any_of(separators));
  std::erase(parts, "");
  return parts;
}

std::vector<std::filesystem::path> split_path(std::string_view text) {
  std::vector<std::string> parts = split(text, ":");
  return {parts.begin(), parts.end()};
}

std::map<std::string, std::string> default_properties(const std::filesystem::path& java_home) {
  const char* library_path = std::getenv("LD_LIBRARY_PATH");
  return {
      {"java.home", java_home},
      {"java.class.path", ""},
      {"java.library.path", (library_path != nullptr ? library_path + std::string(":") : "") +
                                "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:"
                                "/usr/lib/x86_64-linux-gnu:/usr/lib/jni:/lib:/usr/lib"},
      {"sun.boot.library.path", java_home / "lib"},
      {"java.vm.name", "gclab 64-Bit VM"},
      {"java.vm.vendor", "gclab"},
      {"java.vm.version", GCLAB_VERSION},
      {"java.vm.info", "interpreted mode"},
      {"java.vm.specification.name", "Java Virtual Machine Specification"},
      {"java.vm.specification.vendor", "Oracle Corporation"},
      {"java.vm.specification.version", "17"},
      {"jdk.debug", "release"},
  };
}

class Parser {
 public:
  explicit Parser(Options& options) : options_(options) {}

  void parse(std::string_view flag) {
    flag_ = flag;
    bool is_from_launcher = flag.starts_with("-Djava.class.path=") || flag.starts_with("-Dsun.java.");
    if (!is_from_launcher) options_.arguments.emplace_back(flag);
    if (parse_property() || parse_size() || parse_switch() || parse_assertions() || parse_module_option()) return;
    if (gc::Settings::is_flag(flag)) {
      options_.heap_flags.emplace_back(flag);
    } else if (starts_with_any(kCompilerFlags)) {
      gc::warn(fmt::format("{} does nothing: gclab has no JIT compiler", flag));
    } else if (starts_with_any(kAgentFlags)) {
      throw gc::InputError(fmt::format("{}: gclab runs no agents, since it has no JVMTI", flag));
    } else if (std::ranges::count(kRedundant, flag) == 0) {
      refuse();
    }
  }

 private:
  bool starts_with_any(std::span<const std::string_view> prefixes) const {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return flag_.starts_with(prefix); });
  }

  /// What follows `prefix` in the flag. Each prefix that is tried becomes a suggestion for a flag that matches none.
  std::optional<std::string_view> after(std::string_view prefix) {
    known_.emplace_back(prefix.substr(0, prefix.find('=')));
    return flag_.starts_with(prefix) ? std::optional(flag_.substr(prefix.size())) : std::nullopt;
  }

  bool parse_property() {
    known_.clear();
    if (auto setting = after("-D")) {
      size_t equals = std::min(setting->find('='), setting->size());
      options_.properties[std::string(setting->substr(0, equals))] =
          setting->substr(std::min(equals + 1, setting->size()));
    } else if (auto path = after("-Xbootclasspath/a:")) {
      std::string& property = options_.properties["jdk.boot.class.path.append"];
      property += (property.empty() ? "" : ":") + std::string(*path);
      options_.boot_class_path = split_path(property);
    } else {
      return false;
    }
    return true;
  }

  bool parse_size() {
    if (auto stack = after("-Xss")) {
      options_.stack_bytes = gc::parse_size(*stack, "-Xss");
      if (options_.stack_bytes < kMinStackBytes || options_.stack_bytes > kMaxStackBytes) {
        throw gc::InputError(fmt::format("{}: a stack's size must be from {} to {}", flag_,
                                         gc::format_size(kMinStackBytes), gc::format_size(kMaxStackBytes)));
      }
    } else if (auto threshold = after("-XX:MetaspaceSize=")) {
      options_.metaspace_bytes = gc::parse_size(*threshold, "-XX:MetaspaceSize");
    } else if (auto limit = after("-XX:MaxMetaspaceSize=")) {
      options_.max_metaspace_bytes = gc::parse_size(*limit, "-XX:MaxMetaspaceSize");
    } else if (auto direct = after("-XX:MaxDirectMemorySize=")) {
      options_.properties["sun.nio.MaxDirectMemorySize"] =
          std::to_string(gc::parse_size(*direct, "-XX:MaxDirectMemorySize"));
    } else {
      return false;
    }
    return true;
  }

  bool is(const std::string& flag) { return after(flag) == ""; }

  bool parse_switch() {
    for (const Switch& entry : kSwitches) {
      for (bool on : {true, false}) {
        if (!is(fmt::format("-XX:{}{}", on ? '+' : '-', entry.name))) continue;
        options_.*entry.value = on == entry.when_on;
        return true;
      }
    }
    if (is("--enable-preview")) return options_.preview = true;
    if (!is("-Xverify:none") && !is("-noverify")) return false;
    options_.verify = false;
    return true;
  }

  bool parse_assertions() {
    for (bool enabled : {true, false}) {
      std::string verb = enabled ? "-enable" : "-disable";
      if (is(verb.substr(0, 2) + "sa") || is(verb + "systemassertions")) {
        options_.system_assertions = enabled;
        return true;
      }
      auto target = after(verb + "assertions");
      if (!target) target = after(verb.substr(0, 2) + "a");
      if (target == "") {
        options_.user_assertions = enabled;
        return true;
      }
      if (!target || !target->starts_with(':')) continue;
      bool is_package = target->ends_with("...");
      options_.assertion_rules.push_back(
          {std::string(target->substr(1, target->size() - (is_package ? 4 : 1))), is_package, enabled});
      return true;
    }
    return false;
  }

  bool parse_module_option() {
    for (const ModuleOption& option : kModuleOptions) {
      auto value = after(std::string(option.flag) + "=");
      if (!value) continue;
      std::string key(option.property);
      if (option.repeats) key += fmt::format(".{}", repeats_[option.flag]++);
      options_.properties[key] = *value;
      if (size_t equals = value->find('='); option.flag == "--patch-module" && equals != std::string_view::npos) {
        options_.module_patches[std::string(value->substr(0, equals))] = split_path(value->substr(equals + 1));
      }
      return true;
    }
    return false;
  }

  [[noreturn]] void refuse() {
    std::vector<std::string> choices = gc::Settings::flag_names();
    choices.insert(choices.end(), known_.begin(), known_.end());
    throw gc::InputError(fmt::format("Unrecognized VM option '{}'; did you mean '{}'?", flag_,
                                     gc::nearest_choice(flag_.substr(0, flag_.find('=')), choices)));
  }

  Options& options_;
  std::string_view flag_;
  std::vector<std::string> known_;
  std::map<std::string_view, int> repeats_;
};

}  // namespace

Options Options::parse(const std::vector<std::string>& arguments) {
  Options options;
  options.java_home = find_jdk();
  options.properties = default_properties(options.java_home);
  Parser parser(options);
  if (const char* tool_options = std::getenv("JAVA_TOOL_OPTIONS")) {
    fmt::print(stderr, "Picked up JAVA_TOOL_OPTIONS: {}\n", tool_options);
    for (const std::string& flag : split(tool_options, " \t\n")) parser.parse(flag);
  }
  for (const std::string& flag : arguments) parser.parse(flag);
  return options;
}

}  // namespace vm
