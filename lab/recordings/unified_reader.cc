// Reads the log of HotSpot 9 and later, in which each line stands alone.

#include <algorithm>
#include <array>
#include <cmath>

#include "lab/recordings/log_line.h"
#include "lab/recordings/log_reading.h"
#include "lab/recordings/log_text.h"

namespace lab {
namespace {

/// "Young" from "Young (Normal) 6M->2M(23M) 2.474ms", and "Merge Heap Roots" from "  Merge Heap Roots: 0.03ms".
std::string_view name_in(std::string_view text) {
  text = text.substr(0, std::min({text.rfind(' '), text.find(" ("), text.rfind(' ', text.find("->"))}));
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(": ") + 1);
}

/// The program's own lines may start with a time in brackets too.
bool is_the_vms(const LogLine& line) {
  constexpr std::array kKnownWords = {
      "Using ", "Collector: ", "Version: ", "Max Capacity: ", "Safepoint \"", " Stall (", "Total time for which"};
  if (!line.tags.empty() || !std::isnan(line.id)) return true;
  if (std::isnan(line.uptime_ms) && std::isnan(line.clock_ms)) return false;
  return !line.level.empty() || line.text == "Heap" ||
         std::ranges::any_of(kKnownWords, [&](const char* words) { return contains(line.text, words); });
}

class UnifiedReader {
 public:
  explicit UnifiedReader(const std::filesystem::path& file) : log_(file) {}

  Recording read() {
    log_.for_each_line([&](std::string_view text) {
      if (LogLine line(text); is_the_vms(line)) take(line);
    });
    return log_.finish();
  }

 private:
  void take(const LogLine& line) {
    // A log with no uptime starts at its first line.
    if (std::isnan(first_clock_ms_)) first_clock_ms_ = line.clock_ms;
    now_ = std::isnan(line.uptime_ms) ? line.clock_ms - first_clock_ms_ : line.uptime_ms;
    log_.recording.wall_ms = std::fmax(log_.recording.wall_ms, now_);
    if (line.resolution_ms < 1) log_.recording.clock_origin_ms = line.monotonic_ms - line.uptime_ms;
    if (line.level == "debug" || line.level == "trace") return;
    if (!std::isnan(line.id)) return take_collection(line);

    std::string_view text = line.text;
    if (text.starts_with("Safepoint \"")) {
      // JDK 25 counts threads after the times.
      std::string_view times = text.substr(0, text.find(", Threads"));
      if (times.ends_with(" ns")) log_.add_stop(now_, number_after(times, "Total: ") / 1e6, line.resolution_ms);
    } else if (text.starts_with("Total time for which application threads were stopped")) {
      if (text.ends_with("seconds")) log_.add_stop(now_, number_after(text, "stopped: ") * 1000, line.resolution_ms);
    } else if (text.starts_with("Allocation Stall (") || text.starts_with("Relocation Stall (")) {
      double duration = number_before(text, "ms");
      log_.add_stall(now_ - duration, duration);
    } else if (text.starts_with("Using ") && (line.tags == "gc" || line.tags.empty())) {
      if (!log_.recording.pauses.empty()) log_.fail("a second run starts here; give each run a log of its own");
      log_.recording.collector = text == "Using libgc" ? "libgc" : "hotspot";
    } else if (line.tags == "gc,init" || line.tags.empty()) {
      take_setup(text);
    }
  }

  void take_setup(std::string_view text) {
    Recording& recording = log_.recording;
    if (text.starts_with("Collector: ")) recording.collector = text.substr(text.find(' ') + 1);
    if (text.starts_with("Version: ")) recording.provenance["hotspot"] = text.substr(text.find(' ') + 1);
    if (text.starts_with("Heap Max Capacity: ") || text.starts_with("Max Capacity: ")) {
      recording.heap_bytes = std::fmax(size_after(text, "Capacity: "), 0);
    }
  }

  void take_collection(const LogLine& line) {
    std::string_view text = line.text;
    if (text.starts_with("User=")) {
      if (text.ends_with('s')) log_.add_cpu_time(number_after(text, "User=") + number_after(text, "Sys="));
      return;
    }
    double duration = number_before(text, "ms");
    bool is_timed = !std::isnan(duration);
    bool is_pause = text.starts_with("Pause ");
    if (is_pause && !is_timed) return;
    if (text.starts_with("Pause Full (Allocation Stall)")) return log_.add_stall(now_ - duration, duration);
    if (is_pause) {
      take_pause(line, duration);
    } else if (std::isnan(now_)) {
      return;
    } else if (is_timed && text.starts_with("Concurrent ")) {
      log_.recording.concurrent_phases.push_back({now_ - duration, now_});
    } else if (is_timed && line.tags == "gc,phases") {
      log_.add_phase(name_in(text), duration);
    }
    bool is_about_whole_heap =
        line.tags.empty() ? text.starts_with("Concurrent ") || contains(text, " Collection (") : line.tags == "gc";
    if (!is_pause && !is_about_whole_heap) return;
    Sizes sizes = sizes_in(text);
    log_.add_sizes(now_ - (is_timed ? duration : 0), now_, sizes.before, sizes.after, sizes.capacity);
  }

  void take_pause(const LogLine& line, double duration) {
    if (std::isnan(now_)) log_.fail("this pause has no time; log with the decorator uptime, as by default");
    const auto& pauses = log_.recording.pauses;
    // Serial may log a full collection within a young one, which has the earlier number and covers both.
    if (line.id == last_id_ - 1 && pauses.back().start > now_ - duration - line.resolution_ms &&
        duration > pauses.back().end - pauses.back().start && line.text.starts_with("Pause Young") && last_was_full_) {
      log_.drop_last_pause();
    }
    log_.add_pause(name_in(line.text.substr(line.text.find(' ') + 1)), now_ - duration, duration);
    last_id_ = line.id;
    last_was_full_ = line.text.starts_with("Pause Full");
  }

  LogReading log_;
  double first_clock_ms_ = kNotMeasured;
  double now_ = kNotMeasured;
  double last_id_ = kNotMeasured;
  bool last_was_full_ = false;
};

}  // namespace

Recording read_unified_log(const std::filesystem::path& file) { return UnifiedReader(file).read(); }

}  // namespace lab
