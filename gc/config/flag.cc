#include "gc/config/flag.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gc/config/input.h"
#include "gc/config/option.h"

namespace gc {
namespace {

/// These are short for -XX flags whose value follows at once.
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kSizePrefixes = {{{"-Xms", "InitialHeapSize"},
                                                                                         {"-Xmx", "MaxHeapSize"},
                                                                                         {"-Xmn", "NewSize"},
                                                                                         {"-Xmn", "MaxNewSize"},
                                                                                         {"-Xss", "ThreadStackSize"}}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kSynonyms = {
    {{"-verbose:gc", "-XX:+PrintGC"},
     {"-XX:+AlwaysTenure", "-XX:MaxTenuringThreshold=0"},
     {"-noverify", "-XX:-BytecodeVerificationRemote"},
     {"-Xverify:none", "-XX:-BytecodeVerificationRemote"},
     {"-Xverify", "-XX:+BytecodeVerificationRemote"},
     {"-Xverify:remote", "-XX:+BytecodeVerificationRemote"},
     {"-Xverify:all", "-XX:+BytecodeVerificationRemote"}}};

}  // namespace

std::string Flag::value_text() const {
  if (const double* fraction = std::get_if<double>(&value)) return fmt::format("{:f}", *fraction);
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

std::string Flag::text() const {
  if (const bool* on = std::get_if<bool>(&value)) return fmt::format("-XX:{}{}", *on ? '+' : '-', name);
  return fmt::format("-XX:{}={}", name, value_text());
}

FlagValue Flag::parse(std::string_view text, std::string_view place) const {
  if (std::holds_alternative<std::string>(standard)) return std::string(text);
  if (std::holds_alternative<size_t>(standard)) return parse_size(text, place);
  if (std::holds_alternative<bool>(standard)) {
    if (text == "true" || text == "1" || text == "false" || text == "0") return text == "true" || text == "1";
    throw InputError(fmt::format("{}: {} must be true, false, 1 or 0", place, name));
  }
  bool is_whole = std::holds_alternative<int64_t>(standard);
  Option range{.name = name, .type = is_whole ? OptionType::integer : OptionType::number, .max = 1e15, .help = ""};
  double number = range.parse(text, place);
  return is_whole ? FlagValue(static_cast<int64_t>(number)) : FlagValue(number);
}

std::string changed_flags(std::vector<Flag> flags) {
  std::ranges::sort(flags, {}, &Flag::name);
  std::string line;
  for (const Flag& flag : flags) {
    if (flag.origin != FlagOrigin::standard) line += flag.text() + " ";
  }
  return line;
}

std::string_view FlagWords::required_value() const {
  if (value == "" && !text.starts_with("-XX:")) {
    throw InputError(fmt::format("{0}: a size must follow, as in {0}64m", text));
  }
  if (on || !value || value->empty()) throw InputError(fmt::format("{}: write -XX:{}=VALUE", text, name));
  return *value;
}

bool FlagWords::required_sign() const {
  if (!on || value) throw InputError(fmt::format("{0}: write -XX:+{1} or -XX:-{1}", text, name));
  return *on;
}

std::vector<FlagWords> take_apart(std::string_view text) {
  std::vector<FlagWords> flags;
  std::string_view long_form = text;
  for (auto [prefix, name] : kSizePrefixes) {
    if (text.starts_with(prefix)) flags.push_back({text, name, text.substr(prefix.size())});
  }
  for (auto [synonym, meaning] : kSynonyms) {
    if (text == synonym) long_form = meaning;
  }
  if (!long_form.starts_with("-XX:")) return flags;
  FlagWords flag{text, long_form.substr(4)};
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

}  // namespace gc
