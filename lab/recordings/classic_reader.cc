// Reads the log of HotSpot 8, in which an event is a pair of brackets. It may span lines and have others within it:
//
//     0.309: [GC (Allocation Failure) 0.309: [ParNew: 13184K->1600K(14784K), 0.0040199 secs]0.313: [CMS0.315:
//     [CMS-concurrent-mark: 0.002/0.002 secs] [Times: user=0.00 sys=0.00, real=0.01 secs]
//      (concurrent mode failure): 31082K->27139K(32768K), 0.0083575 secs] 40423K->27139K(47552K), 0.0124396 secs]

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "lab/recordings/log_reading.h"
#include "lab/recordings/log_text.h"

namespace lab {
namespace {

constexpr size_t kNone = std::string_view::npos;
/// Far beyond any event. They bound what a bracket that never closes can cost.
constexpr size_t kMaxDepth = 32;
constexpr size_t kMaxEventBytes = 16 << 10;
constexpr size_t kMaxHeadBytes = 64;

/// An open bracket.
struct Event {
  std::string text{};  ///< Without the events within it.
  double start_ms = kNotMeasured;
  bool may_hold_pause = false;
  std::string_view inner_kind{};  ///< What those within it say of it.
};

bool is_concurrent(std::string_view text) {
  return text.starts_with("CMS-concurrent-") || text.starts_with("GC concurrent-");
}

bool is_pause(std::string_view text) {
  auto starts = [&](std::string_view start) { return text.starts_with(start); };
  return (starts("GC") || starts("Full GC")) && !is_concurrent(text) && !starts("GC Worker") && !starts("GC ref-");
}

/// The kind of a pause that has these words, or that has an event within it that starts with them.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kKinds = {
    {{"Full GC", "Full"},
     {"Tenured", "Full"},
     {"CMS Initial Mark", "Initial Mark"},
     {"1 CMS-initial-mark", "Initial Mark"},
     {"CMS Final Remark", "Remark"},
     {"1 CMS-remark", "Remark"},
     {"GC remark", "Remark"},
     {"GC cleanup", "Cleanup"}}};

std::string_view kind_in(std::string_view text) {
  if (text.starts_with("CMS") && !text.starts_with("CMS-")) return "Full";
  const auto* found = std::ranges::find_if(kKinds, [&](const auto& entry) { return contains(text, entry.first); });
  return found != kKinds.end() ? found->second : "";
}

class ClassicReader {
 public:
  explicit ClassicReader(const std::filesystem::path& file) : log_(file) {}

  Recording read() {
    log_.for_each_line([&](std::string_view line) { take(line); });
    return log_.finish();
  }

 private:
  void take(std::string_view line) {
    if (size_t at = line.find("Total time for which application threads"); at != kNone && line.ends_with("seconds")) {
      log_.add_stop(stamp_before(line.substr(0, at)), number_after(line, "stopped: ") * 1000, 1);
    } else if (at = line.find("Application time: "); at != kNone) {
      stamp_before(line.substr(0, at));
    } else if (open_.empty()) {
      take_header(line);
    }
    for (size_t at = 0; (at = line.find_first_of("[]")) != kNone; line.remove_prefix(at + 1)) {
      append(line.substr(0, at));
      line[at] == '[' ? open(line.substr(0, at), line.substr(at + 1)) : close();
    }
    append(line);
  }

  void take_header(std::string_view line) {
    Recording& recording = log_.recording;
    if (size_t end = line.find("), built on "); end != kNone && contains(line, " VM (")) {
      size_t begin = line.rfind('(', end) + 1;
      recording.provenance["hotspot"] = line.substr(begin, end - begin);
    }
    if (!line.starts_with("CommandLine flags: ")) return;
    constexpr std::string_view kConfig = "-XX:GCConfig=";
    size_t config = line.find(kConfig);
    std::string_view name = config == kNone ? "hotspot" : line.substr(config + kConfig.size());
    recording.collector = name.substr(0, name.find(" -XX:"));
    recording.heap_bytes = std::fmax(number_after(line, "-XX:MaxHeapSize="), 0);
  }

  /// From the "2027-01-02T08:51:24.837+0000: 0.113: " that ends the text, or either half of that.
  double stamp_before(std::string_view text) {
    constexpr size_t kDateLength = std::string_view("2027-01-02T08:51:24.837+0000: ").size();
    // -XX:+PrintGCID adds "#7: ".
    if (size_t id = text.rfind('#'); id != kNone && text.find(' ', id) == text.size() - 1) text = text.substr(0, id);
    double time = number_before(text, ": ") * 1000;
    if (text.size() >= kDateLength && text[text.size() - 20] == 'T') {
      double date = time_of_day_ms(text.substr(text.size() - kDateLength));
      // A log with no uptime starts at its first line.
      if (std::isnan(first_date_ms_)) first_date_ms_ = date;
      time = date - first_date_ms_;
    }
    log_.recording.wall_ms = std::fmax(log_.recording.wall_ms, time);
    return time;
  }

  void append(std::string_view text) {
    if (!open_.empty() && open_.back().text.size() < kMaxEventBytes) open_.back().text += text;
  }

  void open(std::string_view before, std::string_view rest) {
    bool is_event = is_pause(rest) || is_concurrent(rest);
    bool follows_pause = rest.starts_with("Times: ") || rest.starts_with("Eden: ");
    // Any other bracket outside an event is the program's, and a range of addresses ends with a parenthesis.
    if ((open_.empty() && !is_event && !follows_pause) || rest.starts_with("0x")) return;
    if (open_.size() == kMaxDepth) open_.clear();
    // A pause within another, but for the one that may start a remark, shows that the other was cut short.
    if (is_pause(rest) && !open_.empty() && !std::exchange(open_.front().may_hold_pause, false)) open_.clear();
    open_.push_back({.start_ms = is_event ? stamp_before(before) : kNotMeasured,
                     .may_hold_pause = rest.substr(0, kMaxHeadBytes).find("[YG occupancy") != kNone});
  }

  void close() {
    if (open_.empty()) return;
    Event event = std::move(open_.back());
    open_.pop_back();
    std::string_view text = event.text;
    double duration = number_before(text, " secs") * 1000;
    if (is_concurrent(text)) {
      // Its stamp is that of its end.
      double end = event.start_ms;
      if (!std::isnan(end - duration)) log_.recording.concurrent_phases.push_back({std::max(0.0, end - duration), end});
      last_pause_.reset();
    } else if (is_pause(text)) {
      // CMS may collect the young generation within a remark, whose time covers both.
      if (open_.empty() && !std::isnan(duration)) take_pause(event, duration);
    } else if (!open_.empty()) {
      if (std::string_view kind = kind_in(text); !kind.empty()) open_.back().inner_kind = kind;
    } else if (last_pause_ && text.starts_with("Times: ")) {
      log_.add_cpu_time(number_after(text, "user=") + number_after(text, "sys="));
    } else if (last_pause_ && !last_had_sizes_ && contains(text, "Heap: ")) {
      take_sizes(text.substr(text.find("Heap: ")));
    }
  }

  void take_pause(const Event& event, double duration) {
    std::string_view text = event.text;
    if (std::isnan(event.start_ms))
      log_.fail("this pause has no time; log with -XX:+PrintGCTimeStamps or -Xloggc:FILE");
    if (contains(text, "(Allocation Stall)")) {
      last_pause_.reset();
      return log_.add_stall(event.start_ms, duration);
    }
    constexpr double kClockSlackMs = 100;
    if (!log_.recording.pauses.empty() && event.start_ms < latest_start_ms_ - duration - kClockSlackMs) {
      log_.fail("a second run starts here; give each run a log of its own");
    }
    latest_start_ms_ = event.start_ms;
    std::string_view kind = !kind_in(text).empty() ? kind_in(text) : event.inner_kind;
    log_.add_pause(kind.empty() ? "Young" : kind, event.start_ms, duration);
    last_pause_ = {event.start_ms, event.start_ms + duration};
    take_sizes(text);
  }

  void take_sizes(std::string_view text) {
    Sizes sizes = sizes_in(text);
    last_had_sizes_ = !std::isnan(sizes.before);
    log_.add_sizes(last_pause_->start, last_pause_->end, sizes.before, sizes.after, sizes.capacity);
  }

  LogReading log_;
  std::vector<Event> open_;
  std::optional<gc::Interval> last_pause_;  ///< Unless another event has followed it.
  bool last_had_sizes_ = false;
  double latest_start_ms_ = 0;
  double first_date_ms_ = kNotMeasured;
};

}  // namespace

Recording read_classic_log(const std::filesystem::path& file) { return ClassicReader(file).read(); }

}  // namespace lab
