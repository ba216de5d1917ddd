#include "gc/config/log_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gc/config/input.h"

namespace gc {
namespace {

using Words = std::vector<std::string>;

constexpr std::array<std::string_view, 6> kLevels = {"trace", "debug", "info", "warning", "error", "off"};
constexpr std::array<std::string_view, 12> kTags = {"gc",  "age",  "cpu",    "ergo",  "exit",      "heap",
                                                    "ref", "init", "phases", "start", "safepoint", "metaspace"};
/// In the order in which they are printed, each with its short name after it.
constexpr std::array<std::string_view, 24> kDecorators = {
    "time",        "t",  "utctime",  "utc", "uptime", "u", "timemillis", "tm", "uptimemillis", "um", "timenanos", "tn",
    "uptimenanos", "un", "hostname", "hn",  "pid",    "p", "tid",        "ti", "level",        "l",  "tags",      "tg"};
constexpr std::array<std::string_view, 2> kFileOptions = {"filecount", "filesize"};

/// Splits at each separator that is not between double quotes.
Words split(std::string_view text, char separator) {
  Words words(1);
  bool quoted = false;
  for (char c : text) {
    if (c == '"') quoted = !quoted;
    if (c == separator && !quoted) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  if (quoted) throw InputError("a closing quote is missing");
  return words;
}

size_t index_in(const auto& choices, std::string_view word, std::string_view noun) {
  auto found = std::ranges::find(choices, word);
  if (found == choices.end()) throw InputError(unknown_choice(noun, word, {choices.begin(), choices.end()}));
  return found - choices.begin();
}

LogOutput::Selector parse_selector(std::string text) {
  LogOutput::Selector selector;
  if (size_t equals = text.find('='); equals != std::string::npos) {
    selector.level = static_cast<LogLevel>(index_in(kLevels, text.substr(equals + 1), "log level"));
    text.resize(equals);
  }
  selector.wildcard = text.empty() || text == "all" || text.ends_with('*');
  if (text.ends_with('*')) text.pop_back();
  if (!text.empty() && text != "all") selector.tags = split(text, '+');
  for (const std::string& tag : selector.tags) index_in(kTags, tag, "log tag");
  return selector;
}

std::string parse_destination(std::string text) {
  if (text.empty()) return "stdout";
  if (text == "stdout" || text == "stderr") return text;
  if (text.starts_with("file=")) text.erase(0, 5);
  if (text.size() >= 2 && text.front() == '"' && text.back() == '"') text = text.substr(1, text.size() - 2);
  if (text.empty()) throw InputError("a path must follow file=");
  return "file=" + text;
}

Words parse_decorators(const std::string& text) {
  if (text == "none") return {};
  std::array<bool, kDecorators.size() / 2> wanted{};
  for (const std::string& word : split(text, ',')) wanted[index_in(kDecorators, word, "log decorator") / 2] = true;
  Words names;
  for (size_t i = 0; i < wanted.size(); i++) {
    if (wanted[i]) names.emplace_back(kDecorators[2 * i]);
  }
  return names;
}

void check_file_options(const std::string& text) {
  for (const std::string& option : split(text, ',')) {
    Words parts = split(option, '=');
    index_in(kFileOptions, parts[0], "log file option");
    parse_size(parts.back(), parts[0]);
  }
}

}  // namespace

std::string_view name_of(LogLevel level) { return kLevels[static_cast<size_t>(level)]; }

LogOutput LogOutput::parse(std::string_view flag) try {
  Words parts = split(flag, ':');
  if (parts.size() > 5) throw InputError(R"(too many colons; put a path that has one in quotes, as file="a:b")");
  parts.resize(5);
  LogOutput output;
  for (const std::string& text : split(parts[1], ',')) output.selectors.push_back(parse_selector(text));
  output.destination = parse_destination(parts[2]);
  if (!parts[3].empty()) output.decorators = parse_decorators(parts[3]);
  if (!parts[4].empty()) check_file_options(parts[4]);
  return output;
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", flag, error.what()));
}

bool LogOutput::selects(std::string_view tags, LogLevel level) const {
  Words own = split(tags, ',');
  LogLevel lowest = LogLevel::off;
  for (const Selector& selector : selectors) {
    bool has_all = std::ranges::all_of(selector.tags, [&](const auto& tag) { return std::ranges::count(own, tag); });
    if (has_all && (selector.wildcard || own.size() == selector.tags.size())) lowest = selector.level;
  }
  return level >= lowest;
}

}  // namespace gc
