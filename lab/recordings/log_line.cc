#include "lab/recordings/log_line.h"

#include <algorithm>
#include <cmath>

#include "lab/recordings/log_text.h"

namespace lab {
namespace {

constexpr size_t kNone = std::string_view::npos;

/// The program may have printed part of a line before it, such as a prompt.
std::string_view without_program_output(std::string_view line) {
  size_t end = std::min(line.find("] GC("), line.find("] Safepoint \""));
  if (end == kNone) return line;
  size_t begin = end + 1;
  while (begin != kNone && begin != 0 && line[begin - 1] == ']') begin = line.rfind('[', begin - 1);
  return begin == kNone ? line : line.substr(begin);
}

}  // namespace

LogLine::LogLine(std::string_view line) {
  line = without_program_output(line);
  for (size_t end = 0; line.starts_with('[') && (end = line.find(']')) != kNone; line.remove_prefix(end + 1)) {
    std::string_view decoration = line.substr(1, end - 1);
    take_decoration(decoration.substr(0, decoration.find_last_not_of(' ') + 1));
  }
  text = line.substr(line.starts_with(' ') ? 1 : 0);
  if (!text.starts_with("GC(")) return;
  text.remove_prefix(3);
  id = take_number(text);
  text.remove_prefix(std::min<size_t>(2, text.size()));
  // Generational ZGC names the generation first.
  if (text.size() > 3 && text.substr(1, 2) == ": ") text.remove_prefix(3);
}

void LogLine::take_decoration(std::string_view decoration) {
  if (decoration == "info" || decoration == "debug" || decoration == "trace") level = decoration;
  if (decoration == "gc" || decoration.starts_with("gc,")) tags = decoration;
  std::string_view unit = decoration;
  double number = take_number(unit);
  if (std::isnan(number)) return;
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
    clock_ms = time_of_day_ms(decoration);
  }
}

}  // namespace lab
