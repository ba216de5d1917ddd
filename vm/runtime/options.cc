#include "vm/runtime/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <optional>
#include <span>

#include "gc/config/log_output.h"
#include "gc/config/settings.h"
#include "vm/launcher/launcher.h"
#include "vm/runtime/flags.h"
#include "vm/runtime/idle_flags.h"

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

/// The JDK reads these flags from system properties too.
constexpr std::pair<const char*, const char*> kPropertyFlags[] = {
    {"MaxDirectMemorySize", "sun.nio.MaxDirectMemorySize"}, {"AutoBoxCacheMax", "java.lang.Integer.IntegerCache.high"}};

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

/// -Xss counts in bytes, and -XX:ThreadStackSize in kilobytes.
int64_t stack_kilobytes(const gc::FlagWords& flag) {
  size_t bytes = gc::parse_size(flag.required_value(), flag.text) << (flag.text.starts_with("-Xss") ? 0 : 10);
  if (bytes < kMinStackBytes || bytes > kMaxStackBytes) {
    throw gc::InputError(fmt::format("{}: a stack's size must be from {} to {}", flag.text,
                                     gc::format_size(kMinStackBytes), gc::format_size(kMaxStackBytes)));
  }
  return static_cast<int64_t>((bytes + 1023) >> 10);
}

class Parser {
 public:
  explicit Parser(Options& options) : options_(options) {}

  void parse(std::string_view flag, gc::FlagOrigin origin) {
    flag_ = flag;
    bool is_from_launcher = flag.starts_with("-Djava.class.path=") || flag.starts_with("-Dsun.java.");
    if (!is_from_launcher) {
      options_.arguments.emplace_back(flag);
      options_.origins.push_back(origin);
    }
    if (parse_property() || parse_switch() || parse_assertions() || parse_module_option()) return;
    if (starts_with_any(kAgentFlags)) {
      throw gc::InputError(fmt::format("{}: gclab runs no agents, since it has no JVMTI", flag));
    }
    if (accept_idle_flag(flag) || parse_declared_flag(origin)) return;
    if (gc::Settings::is_flag(flag)) {
      options_.heap_flags.emplace_back(flag);
    } else if (refusal_.empty()) {
      refusal_ = unrecognized();
    }
  }

  /// Works out what follows from all the flags together.
  void finish() {
    if (!refusal_.empty() && !value<bool>("IgnoreUnrecognizedVMOptions")) throw gc::InputError(refusal_);
    options_.stack_bytes = static_cast<size_t>(value<int64_t>("ThreadStackSize")) << 10;
    options_.metaspace_bytes = value<size_t>("MetaspaceSize");
    options_.max_metaspace_bytes = value<size_t>("MaxMetaspaceSize");
    options_.verify = value<bool>("BytecodeVerificationRemote");
    options_.null_details = value<bool>("ShowCodeDetailsInExceptionMessages");
    for (auto [name, property] : kPropertyFlags) {
      const gc::Flag& flag = *find_declared(name);
      if (flag.origin != gc::FlagOrigin::standard) options_.properties[property] = flag.value_text();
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

  gc::Flag* find_declared(std::string_view name) {
    auto found = std::ranges::find(options_.flags, name, &gc::Flag::name);
    return found == options_.flags.end() ? nullptr : &*found;
  }

  template <class Type>
  Type value(std::string_view name) {
    return std::get<Type>(find_declared(name)->value);
  }

  bool parse_declared_flag(gc::FlagOrigin origin) {
    std::vector<gc::FlagWords> words = gc::take_apart(flag_);
    gc::Flag* flag = words.empty() ? nullptr : find_declared(words[0].name);
    if (flag == nullptr) return false;
    if (std::holds_alternative<bool>(flag->standard)) {
      flag->value = words[0].required_sign();
    } else if (flag->name == "ThreadStackSize") {
      flag->value = stack_kilobytes(words[0]);
    } else {
      flag->value = flag->parse(words[0].required_value(), flag_);
    }
    flag->origin = origin;
    return true;
  }

  bool is(const std::string& flag) { return after(flag) == ""; }

  bool parse_switch() {
    if (is("--enable-preview")) return options_.preview = true;
    if (is("-Xlog:help")) {
      fmt::print("{}", gc::log_help());
      std::fflush(stdout);
      std::_Exit(EXIT_SUCCESS);
    }
    return false;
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

  std::string unrecognized() const {
    std::vector<std::string> choices = gc::Settings::flag_names();
    choices.emplace_back("-Xss");
    choices.insert(choices.end(), known_.begin(), known_.end());
    std::ranges::move(idle_flag_names(), std::back_inserter(choices));
    for (const gc::Flag& flag : options_.flags) {
      choices.push_back(fmt::format("-XX:{}{}", std::holds_alternative<bool>(flag.standard) ? "+" : "", flag.name));
    }
    return fmt::format("Unrecognized VM option '{}'; did you mean '{}'?", flag_,
                       gc::nearest_choice(flag_.substr(0, flag_.find('=')), choices));
  }

  Options& options_;
  std::string_view flag_;
  std::vector<std::string> known_;
  std::string refusal_;  ///< For the first unknown flag.
  std::map<std::string_view, int> repeats_;
};

}  // namespace

Options Options::parse(const std::vector<std::string>& arguments) {
  Options options;
  options.java_home = find_jdk();
  options.properties = default_properties(options.java_home);
  options.flags = declared_flags();
  Parser parser(options);
  auto parse_variable = [&](const char* name) {
    const char* flags = std::getenv(name);
    if (flags == nullptr) return;
    fmt::print(stderr, "Picked up {}: {}\n", name, flags);
    for (const std::string& flag : split(flags, " \t\n")) parser.parse(flag, gc::FlagOrigin::environment);
  };
  parse_variable("JAVA_TOOL_OPTIONS");
  for (const std::string& flag : arguments) parser.parse(flag, gc::FlagOrigin::command_line);
  parse_variable("_JAVA_OPTIONS");
  parser.finish();
  return options;
}

}  // namespace vm
