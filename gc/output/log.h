#pragma once

#include <chrono>
#include <mutex>
#include <span>

#include "gc/events/journal.h"
#include "gc/output/log_file.h"

namespace gc {

/// Decorates lines and sends each to the outputs that select it, at once, so that a crash loses none.
/// Any thread may use it, in a pause or outside.
class Log {
 public:
  struct Line {
    double time_ms = 0;     ///< Of what it tells.
    std::string_view tags;  ///< As in "gc,heap".
    LogLevel level = LogLevel::info;
    std::string text;
  };

  /// What MemoryMXBean and ClassLoadingMXBean switch.
  enum class Topic : uint8_t { gc, classes };

  /// Opens the outputs, but leaves their contents until begin(). Throws InputError.
  Log(std::span<const LogOutput> outputs, const Journal& clock);
  /// Throws InputError if one of the log's files is also another, or one of `others`.
  void begin(std::span<const OutputFile* const> others);

  bool is_on(std::string_view tags, LogLevel level = LogLevel::info) const;
  void write(std::string_view tags, std::string text, LogLevel level = LogLevel::info);
  /// No other thread's line comes between these.
  void write(std::span<const Line> lines);
  /// For the output of -XX:+PrintGC and its kin, which has no decorations. `text` has its own line ends.
  void write_classic(std::string_view text);

  /// Obeys one more -Xlog flag. Throws InputError.
  void configure(std::string_view flag);
  /// Whether standard output gets the topic's lines.
  bool is_verbose(Topic topic) const;
  void set_verbose(Topic topic, bool on);
  /// Begins a new file for each output that keeps earlier ones.
  void rotate();

  /// Throws InputError if any write has failed.
  void check() const;

  /// As in "2027-01-02T08:51:24.837+0000", for a time on the heap's clock.
  std::string date_of(double time_ms, bool utc = false) const;

 private:
  struct Output {
    LogOutput choice;
    LogFile file;
    std::vector<size_t> widths{};  ///< Each decoration is padded to its widest so far.
  };

  std::string decorated(Output& output, const Line& line) const;
  std::string decoration(std::string_view name, const Line& line) const;
  std::chrono::system_clock::time_point wall_time(double time_ms) const;

  const Journal& clock_;
  mutable std::mutex mutex_;
  std::vector<Output> outputs_;
  bool classic_is_muted_ = false;
};

}  // namespace gc
