#include <fmt/chrono.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "gc/config/registry.h"
#include "gc/events/machine.h"
#include "gc/events/writers.h"

namespace gc {
namespace {

using WallClock = std::chrono::system_clock;

std::string iso_time(WallClock::time_point when, bool utc) {
  std::time_t seconds = WallClock::to_time_t(when);
  auto ms = std::chrono::duration_cast<std::chrono::milliseconds>(when.time_since_epoch()).count() % 1000;
  return fmt::format("{0:%FT%T}.{1:03}{0:%z}", utc ? fmt::gmtime(seconds) : fmt::localtime(seconds), ms);
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// As HotSpot writes a size at start-up: "128M".
std::string exact_size(size_t bytes) {
  std::string text = format_size(bytes);
  text.back() = static_cast<char>(std::toupper(text.back()));
  return text;
}

Usage usage_of(const std::vector<Pool>& pools, PoolRole role) {
  Usage total;
  for (const Pool& pool : pools) {
    if (pool.role == role) total = total + pool.usage;
  }
  return total;
}

/// What HotSpot's log calls the generation that has the pool of this role.
std::string_view generation_name(const std::vector<Pool>& pools, std::string_view otherwise, PoolRole role) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kByPool = {{{"PS Eden Space", "PSYoungGen"},
                                                                                     {"Par Eden Space", "ParNew"},
                                                                                     {"PS Old Gen", "ParOldGen"},
                                                                                     {"CMS Old Gen", "CMS"}}};
  for (const Pool& pool : pools) {
    for (auto [pool_name, name] : kByPool) {
      if (pool.role == role && pool.name == pool_name) return name;
    }
  }
  return otherwise;
}

std::string change(Usage before, Usage after) {
  return fmt::format("{}K({}K)->{}K({}K)", before.used >> 10, before.committed >> 10, after.used >> 10,
                     after.committed >> 10);
}

/// Log readers count only HotSpot's kinds of pause, so a stall goes by the name of the nearest.
std::string title_of(const Pause& pause) {
  std::string title = fmt::format("Pause {}", pause.kind == kStallPause ? kFullPause : pause.kind);
  if (!pause.variant.empty()) title += fmt::format(" ({})", pause.variant);
  return pause.cause.empty() ? title : fmt::format("{} ({})", title, pause.cause);
}

class LogWriter final : public Listener {
 public:
  LogWriter(Settings settings, LogOutput output, OutputFile file, const Journal& clock)
      : settings_(std::move(settings)),
        output_(std::move(output)),
        file_(std::move(file)),
        clock_(clock),
        widths_(output_.decorators.size()) {}

  void on_start(const std::vector<Pool>& /*pools*/) override {
    time_ms_ = clock_.now_ms();
    // Log readers know a collector by HotSpot's name for it, which is in its flag: Use<name>GC.
    const CollectorInfo& collector = settings_.collector();
    line("gc", "Using {}",
         collector.alias.empty() ? collector.name : collector.alias.substr(3, collector.alias.size() - 5));
    if (output_.selects("gc,init", LogLevel::info)) {
      line("gc,init", "Collector: {}", collector.name);
      for (const auto& [key, value] : build_and_machine()) line("gc,init", "gclab {}: {}", key, value);
      if (clock_.region_bytes != 0) line("gc,init", "Heap Region Size: {}", exact_size(clock_.region_bytes));
      line("gc,init", "Heap Initial Capacity: {}", exact_size(settings_.initial_heap()));
      line("gc,init", "Heap Max Capacity: {}", exact_size(settings_.max_heap()));
    }
    flush();
  }

  void on_pause(const Pause& pause) override {
    size_t id = pause.number;
    time_ms_ = pause.start_ms;
    std::string title = title_of(pause);
    line("gc,start", "GC({}) {}", id, title);
    write_phases(pause);
    time_ms_ = pause.start_ms + pause.duration_ms;
    if (clock_.region_bytes == 0) write_generations(pause);
    for (const std::string& change : pause.heap_changes) line("gc,heap", "GC({}) {}", id, change);
    Usage after = total_usage(pause.after);
    line("gc", "GC({}) {} {}M->{}M({}M) {:.3f}ms", id, title, total_usage(pause.before).used >> 20, after.used >> 20,
         after.committed >> 20, pause.duration_ms);
    line("gc,cpu", "GC({}) User={:.2f}s Sys={:.2f}s Real={:.2f}s", id, pause.cpu.user_ms / 1000,
         pause.cpu.system_ms / 1000, pause.duration_ms / 1000);
    // After the block that log readers parse.
    for (const Note& note : pause.notes) line(note.level, note.tags, "GC({}) {}", id, note.text);
    if (pause.kind != kStallPause) write_safepoint(pause);
    flush();
  }

  void on_concurrent_phase(const ConcurrentPhase& phase) override {
    using enum ConcurrentPhase::Stage;
    // What began within a pause is told after it.
    time_ms_ = std::max(time_ms_, phase.start_ms + phase.duration_ms);
    std::string_view tags = phase.is_cycle ? "gc" : "gc,marking";
    if (phase.stage == begun) {
      line(tags, "GC({}) {}", phase.number, phase.name);
    } else {
      if (phase.stage == aborted && !phase.is_cycle) line(tags, "GC({}) Concurrent Mark Abort", phase.number);
      line(tags, "GC({}) {} {:.3f}ms", phase.number, phase.name, phase.duration_ms);
      line("gc,concurrent", "GC({}) CPU time of {}: {:.3f}ms", phase.number, phase.name, phase.cpu_ms);
    }
    flush();
  }

  void on_note(size_t number, const Note& note) override {
    time_ms_ = clock_.now_ms();
    line(note.level, note.tags, "GC({}) {}", number, note.text);
    flush();
  }

  void on_end(const RunEnd& end) override {
    time_ms_ = end.wall_ms;
    line("gc,heap,exit", "Heap");
    for (const Pool& pool : end.pools) {
      line("gc,heap,exit", " {:<20} total {}K, used {}K", pool.name, pool.usage.committed >> 10, pool.usage.used >> 10);
    }
    flush();
    file_.check();
  }

 private:
  void write_phases(const Pause& pause) {
    for (const Phase& phase : pause.phases) {
      // Readers warn of a phase that HotSpot lacks, unless it is at a level that they skip.
      bool is_hotspots =
          phase.name.starts_with("Phase ") || phase.name.ends_with(" Phase") || phase.name == "Adjust Roots";
      LogLevel level = is_hotspots ? LogLevel::info : LogLevel::debug;
      time_ms_ = phase.start_ms;
      line(level, "gc,phases,start", "GC({}) {}", pause.number, phase.name);
      time_ms_ += phase.duration_ms;
      line(level, "gc,phases", "GC({}) {} {:.3f}ms", pause.number, phase.name, phase.duration_ms);
    }
  }

  /// Readers need both lines, so a heap without generations is shown as all tenured.
  void write_generations(const Pause& pause) {
    auto before = [&](PoolRole role) { return usage_of(pause.before, role); };
    auto after = [&](PoolRole role) { return usage_of(pause.after, role); };
    using enum PoolRole;
    line("gc,heap", "GC({}) {}: {} Eden: {} From: {}", pause.number, generation_name(pause.before, "DefNew", eden),
         change(before(eden) + before(survivor), after(eden) + after(survivor)), change(before(eden), after(eden)),
         change(before(survivor), after(survivor)));
    line("gc,heap", "GC({}) {}: {}", pause.number, generation_name(pause.before, "Tenured", old),
         change(before(old), after(old)));
  }

  void write_safepoint(const Pause& pause) {
    line(
        "safepoint",
        R"(Safepoint "Collect{}", Time since last: {:.0f} ns, Reaching safepoint: {:.0f} ns, At safepoint: {:.0f} ns, Total: {:.0f} ns)",
        pause.kind, std::max(0.0, pause.start_ms - last_pause_end_ms_) * 1e6, pause.to_safepoint_ms * 1e6,
        (pause.duration_ms - pause.to_safepoint_ms) * 1e6, pause.duration_ms * 1e6);
    last_pause_end_ms_ = pause.start_ms + pause.duration_ms;
  }

  template <class... Args>
  void line(std::string_view tags, fmt::format_string<Args...> format, Args&&... args) {
    line(LogLevel::info, tags, format, std::forward<Args>(args)...);
  }

  template <class... Args>
  void line(LogLevel level, std::string_view tags, fmt::format_string<Args...> format, Args&&... args) {
    if (output_.selects(tags, level)) add_line(level, tags, fmt::format(format, std::forward<Args>(args)...));
  }

  void add_line(LogLevel level, std::string_view tags, const std::string& text) {
    for (size_t i = 0; i < widths_.size(); i++) {
      std::string value = decoration(output_.decorators[i], level, tags);
      widths_[i] = std::max(widths_[i], value.size());
      pending_ += fmt::format("[{:<{}}]", value, widths_[i]);
    }
    pending_ += (widths_.empty() ? "" : " ") + text + "\n";
  }

  std::string decoration(std::string_view name, LogLevel level, std::string_view tags) const {
    if (name == "uptime") return fmt::format("{:.3f}s", time_ms_ / 1000);
    if (name == "level") return std::string(name_of(level));
    if (name == "tags") return std::string(tags);
    if (name == "uptimemillis") return fmt::format("{}ms", static_cast<int64_t>(time_ms_));
    if (name == "uptimenanos") return fmt::format("{:.0f}ns", time_ms_ * 1e6);
    if (name == "hostname") return host_name();
    if (name == "pid") return std::to_string(getpid());
    if (name == "tid") return std::to_string(gettid());
    std::chrono::nanoseconds ago(static_cast<int64_t>((clock_.now_ms() - time_ms_) * 1e6));
    if (name == "timenanos") return fmt::format("{}", (std::chrono::steady_clock::now() - ago).time_since_epoch());
    WallClock::time_point when = WallClock::now() - ago;
    if (name == "timemillis")
      return fmt::format("{}", std::chrono::floor<std::chrono::milliseconds>(when.time_since_epoch()));
    return iso_time(when, name == "utctime");
  }

  void flush() {
    file_.write(pending_);
    pending_.clear();
  }

  Settings settings_;
  LogOutput output_;
  OutputFile file_;
  const Journal& clock_;
  std::vector<size_t> widths_;  ///< Each decoration is padded to its widest so far.
  double time_ms_ = 0;          ///< Of what the next line tells.
  double last_pause_end_ms_ = 0;
  std::string pending_;
};

}  // namespace

std::shared_ptr<Listener> make_log_writer(const Settings& settings, const LogOutput& output, OutputFile file,
                                          const Journal& clock) {
  return std::make_shared<LogWriter>(settings, output, std::move(file), clock);
}

}  // namespace gc
