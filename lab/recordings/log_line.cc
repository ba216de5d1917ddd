#include "lab/recordings/log_line.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>

namespace lab {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Takes the number off the front of `text`. HotSpot writes the decimal mark of its locale.
double take_number(std::string_view& text) {
  std::array<char, 32> digits;
  size_t length = 0;
  for (; length < std::min(text.size(), digits.size()); length++) {
    digits[length] = text[length] == ',' ? '.' : text[length];
    if (!is_digit(digits[length]) && digits[length] != '.') break;
  }
  double value = kNotMeasured;
  text.remove_prefix(std::from_chars(digits.data(), digits.data() + length, value).ptr - digits.data());
  return value;
}

double size_at(std::string_view text) {
  double number = take_number(text);
  size_t power = text.empty() ? kNone : std::string_view("BKMGT").find(text[0]);
  return power == kNone ? kNotMeasured : std::ldexp(number, 10 * static_cast<int>(power));
}

/// From "2027-01-02T06:40:38.123+0100".
double time_of_day_ms(const std::string& text) {
  std::tm time{};
  const char* end = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &time);
  if (end == nullptr) return kNotMeasured;
  std::string_view rest = end;
  double fraction = take_number(rest);
  strptime(std::string(rest).c_str(), "%z", &time);
  long zone = time.tm_gmtoff;
  return (static_cast<double>(timegm(&time) - zone) + fraction) * 1000;
}

std::string_view trimmed(std::string_view text) { return text.substr(0, text.find_last_not_of(" \r") + 1); }

}  // namespace

LogLine::LogLine(std::string_view line) {
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  for (size_t end = 0; line.starts_with('[') && (end = line.find(']')) != kNone; line.remove_prefix(end + 1)) {
    take_decoration(trimmed(line.substr(1, end - 1)));
  }
  text = trimmed(line.substr(line.starts_with(' ') ? 1 : 0));
  if (!text.starts_with("GC(")) return;
  text.remove_prefix(3);
  id = take_number(text);
  text.remove_prefix(std::min<size_t>(2, text.size()));
  // Generational ZGC names the generation first.
  if (text.size() > 3 && text.substr(1, 2) == ": ") text.remove_prefix(3);
}

void LogLine::take_decoration(std::string_view decoration) {
  if (decoration == "debug" || decoration == "trace") is_detail = true;
  if (decoration == "gc" || decoration.starts_with("gc,")) tags = decoration;
  if (decoration.empty() || !is_digit(decoration[0])) return;
  std::string_view unit = decoration;
  double number = take_number(unit);
  // Decorations come in a fixed order, with each clock before the uptime in the same unit.
  constexpr double kLongestUptimeMs = 1e12;
  if (unit == "s") {
    uptime_ms = number * 1000;
  } else if (unit == "ms") {
    (number < kLongestUptimeMs ? uptime_ms : clock_ms) = number;
  } else if (unit == "ns" && std::isnan(monotonic_ms)) {
    monotonic_ms = number / 1e6;
    if (std::isnan(clock_ms)) clock_ms = monotonic_ms;
  } else if (unit == "ns") {
    uptime_ms = number / 1e6;
    resolution_ms = 0.1;  // A line is stamped a little after what it tells of.
  } else if (unit.starts_with('-')) {
    clock_ms = time_of_day_ms(std::string(decoration));
  }
}

double LogLine::duration_ms() const {
  std::string_view word = text.substr(text.rfind(' ') + 1);
  double number = take_number(word);
  return word == "ms" ? number : kNotMeasured;
}

double LogLine::number_after(std::string_view label) const {
  size_t at = text.find(label);
  std::string_view rest = at == kNone ? "" : text.substr(at + label.size());
  return take_number(rest);
}

double LogLine::size_after(std::string_view label) const {
  size_t at = text.find(label);
  return at == kNone ? kNotMeasured : size_at(text.substr(at + label.size()));
}

LogLine::Sizes LogLine::sizes() const {
  size_t arrow = text.find("->");
  if (arrow == kNone) return {};
  size_t bracket = text.find('(', arrow);
  return {size_at(text.substr(text.rfind(' ', arrow) + 1)), size_at(text.substr(arrow + 2)),
          bracket == kNone ? kNotMeasured : size_at(text.substr(bracket + 1))};
}

}  // namespace lab
