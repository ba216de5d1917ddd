#include "gc/config/flag.h"

#include <fmt/format.h>

#include <algorithm>

#include "gc/config/hotspot_flags.h"
#include "gc/config/input.h"
#include "gc/config/option.h"

namespace gc {
namespace {

/// These are short for -XX flags whose value follows at once.
constexpr std::pair<std::string_view, std::string_view> kSizePrefixes[] = {
    {"-Xms", "InitialHeapSize"}, {"-Xmx", "MaxHeapSize"},     {"-Xmn", "NewSize"},
    {"-Xmn", "MaxNewSize"},      {"-Xss", "ThreadStackSize"}, {"-Xmaxjitcodesize", "ReservedCodeCacheSize"}};

constexpr std::pair<std::string_view, std::string_view> kSynonyms[] = {
    {"-verbose:gc", "+PrintGC"},
    {"-XX:+AlwaysTenure", "MaxTenuringThreshold=0"},
    {"-XX:+AlwaysTenure", "+AlwaysTenure"},
    {"-XX:StartFlightRecording", "StartFlightRecording="},
    {"-noverify", "-BytecodeVerificationRemote"},
    {"-Xverify:none", "-BytecodeVerificationRemote"},
    {"-Xverify", "+BytecodeVerificationRemote"},
    {"-Xverify:remote", "+BytecodeVerificationRemote"},
    {"-Xverify:all", "+BytecodeVerificationRemote"}};

/// `body` is what follows "-XX:".
FlagWords words_of(std::string_view text, std::string_view body) {
  FlagWords flag{text, body};
  if (body.starts_with('+') || body.starts_with('-')) {
    flag.on = body[0] == '+';
    body.remove_prefix(1);
  }
  // The flight recorder's flags may have a colon for their equals sign, and any flag may have ":=".
  size_t end = body.find("FlightRecord") != std::string_view::npos ? body.find_first_of(":=") : body.find('=');
  flag.name = body.substr(0, end);
  if (end == std::string_view::npos) return flag;
  flag.value = body.substr(end + 1);
  if (flag.name.ends_with(':')) flag.name.remove_suffix(1);
  return flag;
}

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
  if (std::holds_alternative<bool>(standard)) {
    if (text == "true" || text == "1" || text == "false" || text == "0") return text == "true" || text == "1";
    throw InputError(fmt::format("{}: {} must be true, false, 1 or 0", place, name));
  }
  std::optional<FlagNumber> whole = parse_whole_number(text);
  if (std::holds_alternative<size_t>(standard))
    return whole && *whole >= 0 ? static_cast<size_t>(*whole) : parse_size(text, place);
  bool is_whole = std::holds_alternative<int64_t>(standard);
  if (whole && !is_whole) return static_cast<double>(*whole);
  if (whole) return static_cast<int64_t>(std::clamp<FlagNumber>(*whole, INT64_MIN, INT64_MAX));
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
  for (auto [prefix, name] : kSizePrefixes) {
    if (text.starts_with(prefix)) flags.push_back({text, name, text.substr(prefix.size())});
  }
  for (auto [synonym, meaning] : kSynonyms) {
    if (text == synonym) flags.push_back(words_of(text, meaning));
  }
  if (flags.empty() && text.starts_with("-XX:")) flags.push_back(words_of(text, text.substr(4)));
  return flags;
}

}  // namespace gc
