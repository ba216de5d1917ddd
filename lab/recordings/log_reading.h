#pragma once

#include <functional>

#include "lab/recordings/recording.h"

namespace lab {

/// What the readers of both formats of log share: going through the file, and making a Recording of what it tells.
class LogReading {
 public:
  explicit LogReading(std::filesystem::path file) : file_(std::move(file)) {}

  /// Each line comes without its line end or a byte order mark. Throws InputError.
  void for_each_line(const std::function<void(std::string_view)>& take);
  /// Throws InputError, naming the present line.
  [[noreturn]] void fail(std::string_view message) const;

  /// `kind` is as in the statistics, such as "Young". It gets the phases that were added since the last pause.
  void add_pause(std::string_view kind, double start, double duration);
  void add_phase(std::string_view name, double duration) { phases_.emplace_back(name, duration); }
  /// For a later one that covers it.
  void drop_last_pause();
  void add_stall(double start, double duration);
  /// HotSpot times a pause from when all threads have stopped. The line of the whole stop has the rest.
  void add_stop(double end, double duration, double resolution);
  void add_sizes(double start, double end, double before, double after, double capacity);
  void add_cpu_time(double seconds);

  Recording finish();

  Recording recording;

 private:
  std::filesystem::path file_;
  size_t line_number_ = 0;
  size_t unstopped_ = 0;                                ///< The first pause that no stop's line has followed.
  std::vector<std::pair<std::string, double>> phases_;  ///< Of the pause whose line is yet to come.
  std::vector<gc::Interval> stalls_;                    ///< They may overlap pauses, and each other.
};

/// In both, a `collector` of "" says that the file has no line of that format. They throw InputError.
Recording read_unified_log(const std::filesystem::path& file);
Recording read_classic_log(const std::filesystem::path& file);

}  // namespace lab
