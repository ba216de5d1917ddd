#include "lab/standard_error.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace lab {
namespace {

constexpr std::string_view kFrom = "gclab.measured_from_ns";
constexpr std::string_view kTo = "gclab.measured_to_ns";
constexpr std::string_view kIteration = "gclab.iteration_ns";
constexpr std::string_view kAllocated = "gclab.allocated_bytes";

bool contains(std::string_view line, std::string_view words) { return line.find(words) != std::string_view::npos; }

}  // namespace

std::string Markers::mistake_for(double started_ms, double ended_ms) const {
  if (!mistake.empty()) return mistake;
  for (auto [name, time] : {std::pair(kFrom, from_ms), std::pair(kTo, to_ms)}) {
    if (time < started_ms || time > ended_ms) {
      return fmt::format("{} is {} the run; it must be a value of System.nanoTime()", name,
                         time < started_ms ? "before the start of" : "after the end of");
    }
  }
  if (std::isnan(from_ms) && !std::isnan(to_ms)) return fmt::format("{} has no {}", kTo, kFrom);
  if (std::isnan(from_ms) && !iteration_ms.empty()) return "none of its iterations is the last, measured one";
  if (to_ms <= from_ms) return fmt::format("{} is not later than {}", kTo, kFrom);
  return "";
}

bool StandardError::read_on() {
  // A program that floods the file must not have a rival for the CPU in its reader.
  constexpr size_t kLinesAtATime = 200;
  auto marks = [&] { return std::pair(std::isnan(markers_.from_ms), std::isnan(markers_.to_ms)); };
  auto before = marks();
  read_lines(kLinesAtATime);
  return marks() != before;
}

void StandardError::read_to_end() {
  read_lines(SIZE_MAX);
  find_markers(line_);
  find_death(line_);
  line_.clear();
}

void StandardError::read_lines(size_t most) {
  if (!in_.is_open()) in_.open(file_);
  in_.clear();
  for (std::string piece; most > 0 && std::getline(in_, piece); most--) {
    line_ += piece;
    if (in_.eof()) return;
    find_markers(line_);
    find_death(line_);
    line_.clear();
  }
}

void StandardError::find_markers(std::string_view line) {
  auto note = [&](std::string mistake) {
    if (markers_.mistake.empty()) markers_.mistake = std::move(mistake);
  };
  for (std::string_view name : {kFrom, kTo, kIteration, kAllocated}) {
    size_t at = line.find(name);
    if (at == std::string_view::npos || !line.substr(at + name.size()).starts_with('=')) continue;
    std::string_view text = line.substr(at + name.size() + 1);
    double value = kNotMeasured;
    std::from_chars(text.data(), text.data() + text.size(), value);
    double& time = name == kFrom ? markers_.from_ms : markers_.to_ms;
    if (!(value >= 0 && std::isfinite(value))) {
      note(fmt::format(R"({} is "{:.40}", and not a number)", name, text));
    } else if (name == kAllocated) {
      markers_.allocated_bytes = value;
    } else if (name == kIteration) {
      markers_.iteration_ms.push_back(value / 1e6);
    } else if (std::isnan(time)) {
      time = value / 1e6;
    } else if (time != value / 1e6) {
      note(fmt::format("{} is printed twice, and a run has one measured phase", name));
    }
  }
}

/// The report's heading and its exception are written apart, so another thread's lines may come between them.
void StandardError::find_death(std::string_view line) {
  bool is_trace = line.starts_with('\t') || line.starts_with("Caused by: ");
  if (contains(line, "Exception in thread \"")) {
    report_ = Report::heading;
  } else if (report_ == Report::heading && is_trace) {
    report_ = Report::trace;
  } else if (report_ == Report::trace && !is_trace) {
    report_ = Report::outside;
  }
  if (!contains(line, kOutOfMemoryError)) return;
  has_died_ = has_died_ || report_ != Report::outside || contains(line, "thrown from the UncaughtExceptionHandler") ||
              line.starts_with("Terminating due to ") || line.starts_with("Aborting due to ");
}

}  // namespace lab
