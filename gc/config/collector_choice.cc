#include "gc/config/collector_choice.h"

#include <fmt/format.h>

#include <algorithm>

namespace gc {
namespace {

constexpr std::string_view kDefaultCollector = "generational";
/// HotSpot's default, which it runs when Serial is turned off.
constexpr std::string_view kSecondCollector = "g1";

/// Of several flags with one name the last counts.
const FlagWords* find_last(std::span<const FlagWords> flags, std::string_view name) {
  auto found = std::ranges::find(flags.rbegin(), flags.rend(), name, &FlagWords::name);
  return found == flags.rend() || name.empty() ? nullptr : &*found;
}

const FlagWords* find_on(std::span<const FlagWords> flags, std::string_view name) {
  const FlagWords* flag = find_last(flags, name);
  return flag != nullptr && flag->required_sign() ? flag : nullptr;
}

[[noreturn]] void refuse_pair(const FlagWords& one, const FlagWords& other) {
  throw InputError(fmt::format("Conflicting collector combinations: {} and {} choose different collectors; keep one",
                               one.text, other.text));
}

}  // namespace

Config choose_config(std::span<const FlagWords> flags) {
  std::optional<Config> config;
  const FlagWords* chooser = find_last(flags, kConfigFlag);
  if (chooser != nullptr) config = load_config(std::string(chooser->required_value()), chooser->text);
  auto choose = [&](const FlagWords* flag, std::string_view collector) {
    if (flag == nullptr) return;
    if (config && config->collector->name != collector) refuse_pair(*chooser, *flag);
    if (!config) config = load_config(std::string(collector), flag->text);
    chooser = flag;
  };
  for (const CollectorInfo& collector : collectors()) choose(find_on(flags, collector.alias), collector.name);

  // These two are options of collectors, and each names one generation's half of a pair.
  auto has_option = [&](std::string_view alias) {
    return config && std::ranges::count(config->collector->options, alias, &Option::alias) != 0;
  };
  if (!has_option(kParallelOldFlag)) choose(find_on(flags, kParallelOldFlag), "parallel");
  if (const FlagWords* par_new = find_on(flags, kParNewFlag)) {
    if (const FlagWords* serial = find_on(flags, "UseSerialGC")) refuse_pair(*serial, *par_new);
    if (!has_option(kParNewFlag)) choose(par_new, "generational");
  }
  if (config) return *config;

  for (std::string_view name : {kDefaultCollector, kSecondCollector}) {
    config = load_config(std::string(name), "the default config");
    if (find_last(flags, config->collector->alias) == nullptr) return *config;
  }
  throw InputError("-XX:-UseSerialGC and -XX:-UseG1GC turn off the default collectors, and no flag chooses another");
}

const CollectorInfo* choose_plugin(std::span<const std::string> flags) {
  const std::string prefix = fmt::format("-XX:{}=", kConfigFlag);
  auto last = std::find_if(flags.rbegin(), flags.rend(), [&](const auto& flag) { return flag.starts_with(prefix); });
  if (last == flags.rend()) return nullptr;
  const std::string file = last->substr(prefix.size());
  // A pipe can be read only once.
  if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) return nullptr;
  const CollectorInfo* collector = load_config(file, *last).collector;
  return collector->is_plugin ? collector : nullptr;
}

}  // namespace gc
