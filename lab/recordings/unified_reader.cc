// Reads the log of HotSpot 9 and later, in which each line stands alone.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "lab/recordings/log_line.h"
#include "lab/recordings/log_reading.h"
#include "lab/recordings/log_text.h"

namespace lab {
namespace {

/// "Merge Heap Roots" from "  Merge Heap Roots:".
std::string_view phase_name(std::string_view text) {
  text = text.substr(0, text.find(" ("));
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(": ") + 1);
}

bool is_generation(std::string_view text) {
  return is_young_generation(text) || text.starts_with("Tenured: ") || text.starts_with("ParOldGen: ") ||
         text.starts_with("PSOldGen: ") || text.starts_with("CMS: ");
}

/// gclab has others, whose pauses do not tell all that they free.
bool is_hotspots_collector(std::string_view name) {
  constexpr std::array kNames = {"Serial", "Parallel", "Concurrent Mark", "G1", "Shenandoah", "The Z", "Epsilon"};
  return std::ranges::any_of(kNames, [&](const char* each) { return name.starts_with(each); });
}

/// The program's own lines may start with a time in brackets too.
bool is_the_vms(const LogLine& line) {
  constexpr std::array kKnownWords = {
      "Using ",   "Collector: ",          "Version: ",       "Max Capacity: ",  "Safepoint \"",
      " Stall (", "Total time for which", "Out of memory: ", "Out Of Memory (", "pacing accrued",
      "%): ",     "Failed to allocate ",  "K, used ",        "M, capacity ",    " committed, "};
  if (!line.tags.empty() || !std::isnan(line.id)) return true;
  if (std::isnan(line.uptime_ms) && std::isnan(line.clock_ms)) return false;
  return !line.level.empty() || line.text.starts_with("Heap") ||
         std::ranges::any_of(kKnownWords, [&](const char* words) { return contains(line.text, words); });
}

class UnifiedReader {
 public:
  explicit UnifiedReader(Files files) : log_(files) {}

  Log read() {
    log_.for_each_line([&](std::string_view text) {
      if (LogLine line(text); is_the_vms(line)) take(line);
    });
    bool has_collections = !std::isnan(log_.extent.least_id);
    log_.extent.starts_run |= log_.extent.least_id == 0;
    log_.may_lack_pauses = has_collections || !names_collector_;
    log_.hides_freeing |= is_zgc_ && !tells_reclaimed_;
    if (log_.recording.collector.empty() && (has_collections || has_tags_)) log_.recording.collector = "hotspot";
    return log_.finish();
  }

 private:
  void take(const LogLine& line) {
    now_ = log_.time_of(line.uptime_ms, line.clock_ms);
    has_tags_ |= !line.tags.empty() && !std::isnan(now_);
    if (line.resolution_ms < 1) log_.recording.clock_origin_ms = line.monotonic_ms - line.uptime_ms;
    log_.extent.least_id = std::fmin(log_.extent.least_id, line.id);
    log_.extent.greatest_id = std::fmax(log_.extent.greatest_id, line.id);
    if (line.level == "debug" || line.level == "trace") return;
    if (!std::isnan(line.id)) return take_collection(line);

    std::string_view text = line.text;
    bool is_plain = line.tags == "gc" || line.tags.empty();
    if (text.starts_with("Safepoint \"")) {
      take_safepoint(line);
    } else if (text.starts_with("Allocation Stall (") || text.starts_with("Relocation Stall (")) {
      text.remove_prefix(std::min(text.find(") "), text.size()));
      double duration = cut_at_duration(text);
      log_.add_stall(now_ - duration, duration);
    } else if (is_plain && text.starts_with("Using ") && !contains(text, " workers")) {
      take_collector(line, text.substr(text.find(' ') + 1));
    } else if (is_plain && text.starts_with("Out Of Memory (")) {
      log_.failed_allocation_ms = now_;
    } else {
      if (line.tags == "gc,init" || line.tags.empty()) take_setup(text);
      log_.take_remark(text, now_, line.resolution_ms);
    }
  }

  void take_safepoint(const LogLine& line) {
    std::string_view operation = line.text.substr(line.text.find('"') + 1);
    log_.require_order(now_, kSlackMs);
    log_.add_stop(operation.substr(0, operation.find('"')), now_, number_between(line.text, "Total: ", " ns") / 1e6,
                  line.resolution_ms);
  }

  void take_collector(const LogLine& line, std::string_view name) {
    bool is_hotspots = is_hotspots_collector(name);
    // Without tags, other lines start with the same word.
    if (line.tags.empty() && !is_hotspots && (names_collector_ || !std::isnan(log_.extent.least_id))) return;
    if (!std::isnan(log_.extent.least_id)) log_.fail_at_second_run();
    log_.recording.collector = name.starts_with("libgc") ? "libgc" : "hotspot";
    log_.hides_freeing = !is_hotspots;
    log_.extent.starts_run = names_collector_ = true;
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
    log_.require_order(now_, kSlackMs);
    if (line.tags.ends_with("start")) return;
    if (text.starts_with("User=")) {
      if (contains(text, "Real=")) log_.add_cpu_time(text, "User=", "Sys=");
    } else if (is_generation(text)) {
      take_generation(text);
    } else if (text.starts_with("Pause ")) {
      take_pause(line);
    } else if (size_t end = text.rfind("M ("); end != std::string_view::npos && contains(text, "Reclaimed: ")) {
      // The last column of ZGC's table is for the whole cycle.
      log_.allocation.add_freed(number_before(text.substr(0, end), "") * kMegabyte);
      tells_reclaimed_ = true;
    } else if (!std::isnan(now_)) {
      take_phase(line);
    }
  }

  void take_generation(std::string_view text) {
    Sizes sizes = sizes_in(text);
    if (is_young_generation(text)) {
      young_ = generations_ = sizes;
    } else {
      generations_.before += sizes.before;
      generations_.after += sizes.after;
    }
  }

  void take_phase(const LogLine& line) {
    std::string_view text = line.text;
    double duration = cut_at_duration(text);
    bool is_timed = !std::isnan(duration);
    bool is_concurrent = text.starts_with("Concurrent ");
    bool is_zgcs_cycle = contains(text, " Collection (");
    if (is_timed && is_concurrent) {
      log_.recording.concurrent_phases.push_back({now_ - duration, now_});
    } else if (is_timed && line.tags == "gc,phases") {
      log_.add_phase(phase_name(text), duration);
    }
    is_zgc_ |= is_zgcs_cycle;
    log_.sweeps_concurrently |= text == "Concurrent Sweep";
    if (line.tags.empty() ? is_concurrent || is_zgcs_cycle : line.tags == "gc") {
      log_.add_concurrent_sizes({now_ - (is_timed ? duration : 0), now_}, sizes_in(text));
    }
  }

  void take_pause(const LogLine& line) {
    std::string_view words = line.text.substr(line.text.find(' ') + 1);
    double duration = cut_at_duration(words);
    // The line of a pause's start has no duration, but the program's words after it may.
    std::string_view last_word = words.substr(words.rfind(' ') + 1);
    if (std::isnan(duration) || last_word.find_first_of(")ABCDEFGHIJKLMNOPQRSTUVWXYZ") == std::string_view::npos)
      return;
    if (std::isnan(now_)) log_.fail("this pause has no time; log with the decorator uptime, as by default");
    if (words.starts_with("Full (Allocation Stall)")) return log_.add_stall(now_ - duration, duration);
    if (covers_last_pause(line, duration)) log_.drop_last_pause();
    log_.add_pause(words, now_ - duration, duration);
    last_id_ = line.id;
    // The generations' lines have kilobytes, where this one has megabytes.
    Sizes heap = sizes_in(words);
    Sizes exact = std::exchange(generations_, {});
    if (std::abs(exact.before - heap.before) < kMegabyte && std::abs(exact.after - heap.after) < kMegabyte) {
      log_.add_sizes({exact.before, exact.after, heap.capacity}, young_);
    } else {
      log_.add_sizes(heap);
    }
  }

  /// Serial and CMS may log a full collection within a young one, and CMS a young one within a remark. The outer one
  /// has the earlier number and the later line.
  bool covers_last_pause(const LogLine& line, double duration) const {
    const Recording& recording = log_.recording;
    if (!(line.id < last_id_)) return false;
    const Recording::Pause& last = recording.pauses.back();
    if (duration < last.end - last.start) return false;
    if (line.text.starts_with("Pause Remark")) return recording.names[last.cause] == "CMS Final Remark";
    return line.text.starts_with("Pause Young") && recording.names[last.kind] == "Full" && line.id == last_id_ - 1;
  }

  /// A thread may write a line some time after it was stamped.
  static constexpr double kSlackMs = 500;

  LogReading log_;
  double now_ = kNotMeasured;
  double last_id_ = kNotMeasured;
  Sizes generations_;  ///< Their sums, for the pause whose line is yet to come.
  Sizes young_;
  bool names_collector_ = false;
  bool has_tags_ = false;
  bool is_zgc_ = false;
  bool tells_reclaimed_ = false;
};

}  // namespace

Log read_unified_log(Files files) { return UnifiedReader(files).read(); }

}  // namespace lab
