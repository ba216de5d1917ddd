#include "gc/config/settings.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <set>

#include "gc/config/config.h"
#include "gc/config/log_output.h"
#include "gc/spaces/memory.h"

namespace gc {
namespace {

constexpr size_t kMegabyte = 1 << 20;
constexpr std::string_view kConfigFlag = "GCConfig";
constexpr std::string_view kStatisticsFlag = "GCStats";
constexpr std::string_view kHeapMapFlag = "GCHeapMap";

/// The -X flags are short for -XX ones.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kShortFlags = {
    {{"-Xms", kInitialHeap.alias}, {"-Xmx", kMaxHeap.alias}, {"-Xmn", "NewSize"}, {"-Xmn", "MaxNewSize"}}};

/// A flag taken apart: -XX:Name=value, -XX:+Name or -XX:-Name.
struct Flag {
  std::string_view text;
  std::string_view name;
  std::optional<std::string_view> value{};
  std::optional<bool> on{};

  std::string_view required_value() const {
    if (value == "" && !text.starts_with("-XX:"))
      throw InputError(fmt::format("{0}: a size must follow, as in {0}64m", text));
    if (on || !value || value->empty()) throw InputError(fmt::format("{}: write -XX:{}=VALUE", text, name));
    return *value;
  }

  bool required_sign() const {
    if (!on || value) throw InputError(fmt::format("{0}: write -XX:+{1} or -XX:-{1}", text, name));
    return *on;
  }

  double value_for(const Option& option) const {
    if (option.type == OptionType::flag) return required_sign() ? 1 : 0;
    return option.parse(required_value(), text);
  }
};

/// The -XX flags that `text` stands for, known or not.
std::vector<Flag> take_apart(std::string_view text) {
  std::vector<Flag> flags;
  for (auto [prefix, name] : kShortFlags) {
    if (text.starts_with(prefix)) flags.push_back({text, name, text.substr(prefix.size())});
  }
  if (!text.starts_with("-XX:")) return flags;
  Flag flag{text, text.substr(4)};
  if (flag.name.starts_with('+') || flag.name.starts_with('-')) {
    flag.on = flag.name[0] == '+';
    flag.name.remove_prefix(1);
  }
  if (size_t equals = flag.name.find('='); equals != std::string_view::npos) {
    flag.value = flag.name.substr(equals + 1);
    flag.name = flag.name.substr(0, equals);
  }
  return {flag};
}

std::set<std::string_view> long_flag_names() {
  std::set<std::string_view> names = {kConfigFlag, kStatisticsFlag, kHeapMapFlag, kInitialHeap.alias, kMaxHeap.alias};
  for (auto [prefix, name] : kShortFlags) names.insert(name);
  for (const CollectorInfo& collector : collectors()) {
    names.insert(collector.alias);
    for (const Option& option : collector.options) names.insert(option.alias);
  }
  names.erase("");
  return names;
}

bool is_log_flag(std::string_view flag) {
  return flag == "-Xlog" || flag.starts_with("-Xlog:") || flag == "-verbose:gc";
}

const Option* find_alias(const CollectorInfo& collector, std::string_view alias) {
  auto found = std::ranges::find(collector.options, alias, &Option::alias);
  return found == collector.options.end() ? nullptr : &*found;
}

/// The config that -XX:GCConfig or a flag like -XX:+UseSerialGC chooses.
Config choose_config(const std::vector<Flag>& flags) {
  const Flag* chosen = nullptr;
  for (const Flag& flag : flags) {
    if (flag.name == kConfigFlag) chosen = &flag;
  }
  std::optional<Config> config;
  if (chosen != nullptr) config = load_config(std::string(chosen->required_value()), chosen->text);
  for (const Flag& flag : flags) {
    auto collector = std::ranges::find(collectors(), flag.name, &CollectorInfo::alias);
    if (collector == collectors().end() || !flag.required_sign()) continue;
    if (!config) {
      config = load_config(std::string(collector->name), flag.text);
      chosen = &flag;
    } else if (config->collector != &*collector) {
      throw InputError(fmt::format("{} and {} choose different collectors; keep one", chosen->text, flag.text));
    }
  }
  return config ? *config : load_config("generational", "the default config");
}

/// The machine's memory, or the container's if that is less.
size_t available_memory() {
  auto memory = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const char* file : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (size_t limit = 0; std::ifstream(file) >> limit) memory = std::min(memory, limit);
  }
  // Under `ulimit -v`, the tables and stacks that are reserved beside the heap count in full.
  if (rlimit cap{}; getrlimit(RLIMIT_AS, &cap) == 0) memory = std::min<size_t>(memory, cap.rlim_cur / 4);
  return memory;
}

/// HotSpot's defaults: at most a quarter of memory (half of a very small one), and a 64th at first.
void choose_heap_sizes(Config& config) {
  if (config.max_heap == 0 || config.initial_heap == 0) {
    size_t memory = available_memory();
    size_t max = std::max(memory / 4, std::min(memory / 2, 126 * kMegabyte));
    max = std::clamp(align_up(max, 2 * kMegabyte), kMinHeapBytes, largest_heap());
    if (config.max_heap == 0) config.max_heap = std::max(max, config.initial_heap);
    size_t initial = std::max(align_up(memory / 64, 2 * kMegabyte), 8 * kMegabyte);
    if (config.initial_heap == 0) config.initial_heap = std::min(initial, config.max_heap);
  }
  config.initial_heap = align_up(config.initial_heap, kPageBytes);
  config.max_heap = align_up(config.max_heap, kPageBytes);
}

/// A size from a flag overrides the config's, and moves the config's other size out of its way.
void override_heap_sizes(Config& config, size_t initial, size_t max) {
  if (max != 0 && initial > max) {
    throw InputError(fmt::format("the initial heap (-Xms{}) is larger than the maximum heap (-Xmx{})",
                                 format_size(initial), format_size(max)));
  }
  if (max != 0) {
    config.max_heap = max;
    config.initial_heap = std::min(config.initial_heap, max);
  }
  if (initial != 0) {
    config.initial_heap = initial;
    if (config.max_heap != 0) config.max_heap = std::max(config.max_heap, initial);
  }
}

}  // namespace

struct Settings::Values {
  Config config;
  std::vector<LogOutput> logs;
  std::string statistics_file;
  std::string heap_map_file;
  std::vector<std::pair<std::string, std::string>> provenance;

  void add_log(std::string_view flag) {
    if (flag == "-Xlog:disable") return logs.clear();
    LogOutput output = LogOutput::parse(flag == "-verbose:gc" ? "-Xlog:gc" : flag);
    auto same = std::ranges::find(logs, output.destination, &LogOutput::destination);
    if (same == logs.end()) return logs.push_back(output);
    output.selectors.insert(output.selectors.begin(), same->selectors.begin(), same->selectors.end());
    *same = output;
  }

  void apply(const std::vector<Flag>& flags) {
    size_t initial = 0;
    size_t max = 0;
    std::set<std::string_view> ignored;
    for (const Flag& flag : flags) {
      if (flag.name == kStatisticsFlag) {
        statistics_file = flag.required_value();
      } else if (flag.name == kHeapMapFlag) {
        heap_map_file = flag.required_value();
        if (!heap_map_file.ends_with(".json")) {
          throw InputError(fmt::format("{}: a heap map is a FILE.json, which gclab teach FILE.json shows", flag.text));
        }
      } else if (flag.name == kInitialHeap.alias) {
        initial = flag.value == "0" ? 0 : static_cast<size_t>(flag.value_for(kInitialHeap));
      } else if (flag.name == kMaxHeap.alias) {
        max = static_cast<size_t>(flag.value_for(kMaxHeap));
      } else if (const Option* option = find_alias(*config.collector, flag.name)) {
        config.options[option->name] = flag.value_for(*option);
      } else {
        for (const CollectorInfo& other : collectors()) {
          const Option* foreign = find_alias(other, flag.name);
          if (foreign == nullptr) continue;
          flag.value_for(*foreign);
          ignored.insert(flag.text);
        }
      }
    }
    override_heap_sizes(config, initial, max);
    for (auto text : ignored) warn(fmt::format("ignoring {}: {} has no use for it", text, config.collector->name));
  }
};

bool Settings::is_flag(std::string_view flag) {
  std::vector<Flag> parts = take_apart(flag);
  return is_log_flag(flag) || (!parts.empty() && long_flag_names().contains(parts[0].name));
}

std::vector<std::string> Settings::flag_names() {
  std::vector<std::string> names = {"-Xms", "-Xmx", "-Xmn", "-Xlog", "-verbose:gc"};
  for (std::string_view name : long_flag_names()) {
    bool takes_sign = std::ranges::any_of(collectors(), [&](const CollectorInfo& collector) {
      const Option* option = find_alias(collector, name);
      return collector.alias == name || (option != nullptr && option->type == OptionType::flag);
    });
    names.push_back(fmt::format("-XX:{}{}", takes_sign ? "+" : "", name));
  }
  return names;
}

Settings Settings::from_flags(const std::vector<std::string>& flags) {
  Settings settings;
  settings.values_ = std::make_shared<Values>();
  Values& values = *settings.values_;
  std::vector<Flag> parts;
  for (const std::string& flag : flags) {
    if (!is_flag(flag)) throw InputError(unknown_choice("flag", flag.substr(0, flag.find('=')), flag_names()));
    if (is_log_flag(flag)) values.add_log(flag);
    std::ranges::copy(take_apart(flag), std::back_inserter(parts));
  }
  values.config = choose_config(parts);
  values.apply(parts);
  choose_heap_sizes(values.config);
  return settings;
}

void Settings::add_provenance(const std::string& key, const std::string& value) {
  values_->provenance.emplace_back(key, value);
}

const std::vector<std::pair<std::string, std::string>>& Settings::provenance() const { return values_->provenance; }
const std::string& Settings::config_name() const { return values_->config.name; }
const CollectorInfo& Settings::collector() const { return *values_->config.collector; }
size_t Settings::initial_heap() const { return values_->config.initial_heap; }
size_t Settings::max_heap() const { return values_->config.max_heap; }
const std::vector<LogOutput>& Settings::logs() const { return values_->logs; }
const std::string& Settings::statistics_file() const { return values_->statistics_file; }
const std::string& Settings::heap_map_file() const { return values_->heap_map_file; }
void Settings::set(const Option& option, double value) { values_->config.options[option.name] = value; }

double Settings::number(const Option& option) const {
  auto given = values_->config.options.find(option.name);
  if (given != values_->config.options.end()) return given->second;
  // A collector may declare a shared option with a default of its own.
  auto declared = std::ranges::find(collector().options, option.name, &Option::name);
  return declared == collector().options.end() ? option.standard : declared->standard;
}

}  // namespace gc
