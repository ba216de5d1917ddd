#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "gc/config/input.h"
#include "lab/recordings/log_line.h"

namespace lab {
namespace {

/// "Young" from "Young (Normal) 6M->2M(23M) 2.474ms", and "Merge Heap Roots" from "  Merge Heap Roots: 0.03ms".
std::string_view name_in(std::string_view text) {
  text = text.substr(0, std::min({text.rfind(' '), text.find(" ("), text.rfind(' ', text.find("->"))}));
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(": ") + 1);
}

class LogReader {
 public:
  explicit LogReader(const std::filesystem::path& file) : file_(file) {}

  Recording read() {
    std::ifstream in(file_);
    for (std::string line; std::getline(in, line);) {
      line_number_++;
      take(LogLine(line));
    }
    if (recording_.collector.empty() && recording_.pauses.empty()) {
      throw gc::InputError(
          file_.string() +
          " is neither a statistics file nor a unified GC log; JDK 9 and later write one with -Xlog:gc*");
    }
    if (recording_.collector.empty()) recording_.collector = "hotspot";
    if (!recording_.pauses.empty()) recording_.wall_ms = std::max(recording_.wall_ms, recording_.pauses.back().end);
    std::ranges::copy(stalls_, std::back_inserter(recording_.pauses));
    recording_.sort_occupancy();
    return std::move(recording_);
  }

 private:
  [[noreturn]] void fail(std::string_view message) const {
    throw gc::InputError(fmt::format("{}:{}: {}", file_.string(), line_number_, message));
  }

  void take(const LogLine& line) {
    // A log with no uptime starts at its first line.
    if (std::isnan(first_clock_ms_)) first_clock_ms_ = line.clock_ms;
    now_ = std::isnan(line.uptime_ms) ? line.clock_ms - first_clock_ms_ : line.uptime_ms;
    recording_.wall_ms = std::fmax(recording_.wall_ms, now_);
    if (line.resolution_ms < 1) recording_.clock_origin_ms = line.monotonic_ms - line.uptime_ms;
    if (line.is_detail) return;
    if (!std::isnan(line.id)) return take_collection(line);

    std::string_view text = line.text;
    if (text.starts_with("Safepoint \"")) {
      take_safepoint(line.number_after("Total: ") / 1e6, line.resolution_ms);
    } else if (text.starts_with("Total time for which application threads were stopped")) {
      take_safepoint(line.number_after("stopped: ") * 1000, line.resolution_ms);
    } else if (text.starts_with("Allocation Stall (") || text.starts_with("Relocation Stall (")) {
      take_stall(line.duration_ms());
    } else if (line.tags == "gc,init" || (line.tags == "gc" && text.starts_with("Using "))) {
      take_header(line);
    }
  }

  void take_header(const LogLine& line) {
    std::string_view text = line.text;
    if (line.tags == "gc") {
      if (!recording_.pauses.empty()) fail("a second run starts here; give each run a log of its own");
      recording_.collector = text == "Using libgc" ? "libgc" : "hotspot";
    }
    if (text.starts_with("Collector: ")) recording_.collector = text.substr(text.find(' ') + 1);
    if (text.starts_with("Version: ")) recording_.provenance["hotspot"] = text.substr(text.find(' ') + 1);
    if (text.starts_with("Heap Max Capacity: ") || text.starts_with("Max Capacity: ")) {
      recording_.heap_bytes = std::fmax(line.size_after("Capacity: "), 0);
    }
  }

  void take_collection(const LogLine& line) {
    std::string_view text = line.text;
    if (text.starts_with("User=")) {
      double seconds = line.number_after("User=") + line.number_after("Sys=");
      recording_.collector_cpu_ms = std::fmax(recording_.collector_cpu_ms, 0) + std::fmax(seconds * 1000, 0);
      return;
    }
    double duration = line.duration_ms();
    bool is_timed = !std::isnan(duration);
    bool is_pause = is_timed && text.starts_with("Pause ");
    if (is_pause && text.starts_with("Pause Full (Allocation Stall)")) return take_stall(duration);
    if (is_pause) {
      take_pause(line, duration);
    } else if (std::isnan(now_)) {
      return;
    } else if (is_timed && text.starts_with("Concurrent ")) {
      recording_.concurrent_phases.push_back({now_ - duration, now_});
    } else if (is_timed && line.tags == "gc,phases") {
      phases_.emplace_back(name_in(text), duration);
    }
    if (line.tags == "gc" || is_pause) take_sizes(line.sizes(), is_timed ? duration : 0);
  }

  void take_pause(const LogLine& line, double duration) {
    if (std::isnan(now_)) fail("this pause has no time; log with the decorator uptime, as by default");
    auto& pauses = recording_.pauses;
    // Serial may log a full collection within a young one, which has the earlier number and covers both.
    if (line.id == last_id_ - 1 && pauses.back().start > now_ - duration - line.resolution_ms &&
        duration > pauses.back().end - pauses.back().start && line.text.starts_with("Pause Young") && last_was_full_) {
      pauses.pop_back();
      unstopped_ = std::min(unstopped_, pauses.size());
    }
    // Pauses never overlap, whatever rounded times say.
    recording_.add_pause(std::max(0.0, now_ - duration), duration, INFINITY);
    last_id_ = line.id;
    last_was_full_ = line.text.starts_with("Pause Full");
    kind_ = name_in(line.text.substr(line.text.find(' ') + 1));
    if (phases_.empty()) phases_.emplace_back("whole pause", duration);
    for (const auto& [name, ms] : phases_) recording_.phase_ms[kind_ + ": " + name] += ms;
    phases_.clear();
  }

  void take_stall(double duration) {
    if (std::isnan(now_ - duration)) return;
    stalls_.push_back({now_ - duration, now_});
    recording_.phase_ms[kStallPhase] += duration;
  }

  void take_sizes(LogLine::Sizes sizes, double duration) {
    if (std::isnan(sizes.before + sizes.after)) return;
    recording_.occupancy.push_back({std::max(0.0, now_ - duration), sizes.before});
    recording_.occupancy.push_back({now_, sizes.after});
    recording_.heap_bytes = std::fmax(recording_.heap_bytes, sizes.capacity);
  }

  /// HotSpot times a pause from when all threads have stopped. The safepoint's own line has the rest.
  void take_safepoint(double total, double resolution) {
    auto& pauses = recording_.pauses;
    size_t first = pauses.size();
    double rest = total;
    while (first > unstopped_ && pauses[first - 1].start > now_ - total - 2 * resolution) {
      first--;
      rest -= pauses[first].end - pauses[first].start;
    }
    unstopped_ = pauses.size();
    if (first == pauses.size() || !(rest > 0)) return;
    recording_.phase_ms[kind_ + ": Safepoint"] += rest;
    std::vector<gc::Interval> stopped(pauses.begin() + first, pauses.end());
    pauses.resize(first);
    stopped[0].start -= rest;
    for (auto [start, end] : stopped) recording_.add_pause(std::max(0.0, start), end - start, INFINITY);
  }

  const std::filesystem::path& file_;
  size_t line_number_ = 0;
  Recording recording_;
  double first_clock_ms_ = kNotMeasured;
  double now_ = kNotMeasured;
  double last_id_ = kNotMeasured;
  bool last_was_full_ = false;
  std::string kind_;                                    ///< Of the last pause.
  size_t unstopped_ = 0;                                ///< The first pause that no safepoint line has followed.
  std::vector<std::pair<std::string, double>> phases_;  ///< Of the pause whose line is yet to come.
  std::vector<gc::Interval> stalls_;                    ///< They may overlap pauses, and each other.
};

}  // namespace

Recording read_log(const std::filesystem::path& file) { return LogReader(file).read(); }

}  // namespace lab
