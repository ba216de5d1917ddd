#pragma once

#include <functional>
#include <span>

#include "lab/recordings/allocation.h"

namespace lab {

using Files = std::span<const std::filesystem::path>;

/// Which part of a run a log covers. Times are uptimes, or times of day in a log that has none.
struct Extent {
  double first_ms = kNotMeasured;
  double last_ms = kNotMeasured;
  double longest_gap_ms = kNotMeasured;  ///< Between two of its lines.
  double vm_start_ms = kNotMeasured;     ///< As a time of day, in a log that has both clocks.
  double least_id = kNotMeasured;        ///< Of its collections.
  double greatest_id = kNotMeasured;
  bool starts_run = false;
  bool ends_run = false;
};

struct Log {
  Recording recording;
  Extent extent;
};

/// What the readers of both formats of log share: going through the files, and making a Recording of what they tell.
class LogReading {
 public:
  explicit LogReading(Files files) : files_(files) {}

  /// The files are read as one. Throws InputError.
  void for_each_line(const std::function<void(std::string_view)>& take);
  /// These throw InputError, naming the present line.
  [[noreturn]] void fail(std::string_view message) const;
  [[noreturn]] void fail_at_second_run() const;

  /// The time of a line with these stamps, of which either may be missing.
  double time_of(double uptime_ms, double clock_ms);
  /// The latest such time.
  double now() const { return now_; }
  /// Throws InputError if this is earlier than a time given before, by more than `slack_ms`.
  void require_order(double time, double slack_ms);

  /// From words like "Young (Normal) (G1 Evacuation Pause) 6M->2M(23M)", and the phases added since the last pause.
  void add_pause(std::string_view words, double start, double duration);
  void add_phase(std::string_view name, double duration) { phases_.emplace_back(name, duration); }
  /// For a later one that covers it.
  void drop_last_pause();
  /// Of the last pause.
  void add_sizes(Sizes heap, Sizes young = {});
  void add_cpu_time(std::string_view text, std::string_view user, std::string_view system);
  void add_concurrent_sizes(gc::Interval time, Sizes heap);
  void add_stall(double start, double duration);
  /// A stop of all threads. HotSpot times a pause from when all have stopped, so one within it gets the rest.
  void add_stop(std::string_view operation, double end, double duration, double resolution);
  /// Takes a line that is alike in both formats: of a stop, Shenandoah's waits, or the run's end.
  void take_remark(std::string_view text, double time, double resolution);

  Log finish();

  Recording recording;
  Extent extent;
  Allocation allocation;
  bool may_lack_pauses = false;  ///< If it has no pause, whether the run may have had some all the same.
  bool hides_freeing = false;    ///< Whether memory is freed that no line tells of.
  bool sweeps_concurrently = false;
  double failed_allocation_ms = kNotMeasured;  ///< When ZGC last threw an OutOfMemoryError.

 private:
  struct Stall : gc::Interval {
    std::string_view kind;
    std::string_view cause;
  };

  void take_pacing(std::string_view text, double time);
  void take_heap_listing(std::string_view text);
  void name_collecting_stops();
  void add_allocation(bool starts_run);
  bool starts_with_the_vm() const;

  Files files_;
  const std::filesystem::path* file_ = nullptr;
  size_t line_number_ = 0;
  double now_ = kNotMeasured;
  double ordered_ms_ = kNotMeasured;
  double first_clock_ms_ = kNotMeasured;                ///< Time 0, in a log with no uptime.
  size_t unstopped_ = 0;                                ///< The first pause that no stop's line has followed.
  bool covers_another_ = false;                         ///< Of the last pause.
  std::vector<std::pair<std::string, double>> phases_;  ///< Of the pause whose line is yet to come.
  std::vector<Stall> stalls_;                           ///< They may overlap pauses, and each other.
  double waiting_since_ms_ = kNotMeasured;              ///< For one of Shenandoah's collections in a pause.
  double longest_pacing_ms_ = kNotMeasured;             ///< Of any thread, while their list is being read.
  bool tells_pacing_ = false;
  bool is_shenandoah_ = false;
  double listed_bytes_ = kNotMeasured;  ///< So far, while a listing of the heap is being read.
  double used_at_exit_ = kNotMeasured;
};

/// In both, a `collector` of "" says that the files have no line of that format. They throw InputError.
Log read_unified_log(Files files);
Log read_classic_log(Files files);

/// Reads whichever they are, with a `collector` of "" if neither. Throws InputError.
Log read_any_log(Files files);

}  // namespace lab
