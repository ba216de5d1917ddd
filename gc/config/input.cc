#include "gc/config/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <locale>
#include <numeric>

namespace gc {
namespace {

constexpr std::string_view kUnits = "kmgt";

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), [](char c) { return std::tolower(c, std::locale::classic()); });
  return result;
}

/// The bytes that "", "b", "k", "kb", "kib" and so on stand for; 0 for anything else.
double unit_bytes(const std::string& unit) {
  if (unit.empty() || unit == "b") return 1;
  size_t power = kUnits.find(unit[0]);
  std::string rest = unit.substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) return 0;
  return static_cast<double>(size_t{1} << (10 * (power + 1)));
}

/// Levenshtein's distance.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); j++) {
      size_t replaced = diagonal + (letter == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

size_t parse_size(std::string_view text, std::string_view what) {
  // Text that is pasted from a web page has no-break spaces.
  std::string word = boost::replace_all_copy(lower_case(text), "\u00A0", " ");
  const char* end = word.data() + word.size();
  const char* start = word.data() + std::min(word.find_first_not_of(' '), word.size());
  double number = 0;
  auto [rest, error] = std::from_chars(start, end, number, std::chars_format::fixed);
  std::string unit(rest, end);
  std::erase(unit, ' ');
  double bytes = number * unit_bytes(unit);
  bool part_of_a_byte = unit_bytes(unit) == 1 && std::find(start, rest, '.') != rest;
  if (error != std::errc{} || unit_bytes(unit) == 0 || part_of_a_byte || !(bytes >= 0)) {
    throw InputError(fmt::format(R"({}: "{}" is not a size; write one like 512k, 64m or 2g)", what, text));
  }
  // Up to here, a double holds every whole number.
  if (bytes >= 0x1p53) throw InputError(fmt::format(R"({}: "{}" is too large for a size)", what, text));
  return static_cast<size_t>(bytes);
}

std::string format_size(size_t bytes) {
  std::string unit;
  for (char larger : kUnits) {
    if (bytes == 0 || bytes % 1024 != 0) break;
    bytes /= 1024;
    unit = larger;
  }
  return std::to_string(bytes) + unit;
}

std::string nearest_choice(std::string_view word, const std::vector<std::string>& choices) {
  constexpr size_t kLongestWord = 200;
  std::string typed = lower_case(word.substr(0, kLongestWord));
  // A choice that contains the word, as "generational" does "gen", beats any that is merely as short.
  auto distance = [&](const std::string& choice) {
    std::string spelt = lower_case(choice);
    size_t edits = edit_distance(typed, spelt);
    bool contains = typed.size() >= 3 && spelt.find(typed) != std::string::npos;
    return std::pair(contains ? std::min<size_t>(edits, 1) : edits, edits);
  };
  auto best = std::ranges::min_element(choices, {}, distance);
  return best == choices.end() ? "" : *best;
}

std::string unknown_choice(std::string_view noun, std::string_view word, const std::vector<std::string>& choices) {
  constexpr size_t kFew = 16;
  std::string message = fmt::format(R"(unknown {} "{}")", noun, word);
  if (choices.empty()) return message + "; there is none here";
  message += fmt::format(R"(; did you mean "{}"?)", nearest_choice(word, choices));
  if (choices.size() > 1 && choices.size() <= kFew) message += fmt::format(" Choices: {}", fmt::join(choices, ", "));
  return message;
}

void warn(std::string_view message) { fmt::print(stderr, "gclab: warning: {}\n", message); }

}  // namespace gc
