#pragma once

#include <fstream>

#include "lab/recordings/recording.h"

namespace lab {

constexpr std::string_view kOutOfMemoryError = "java.lang.OutOfMemoryError";

/// What a program said of its measured phase. The begin and the end are on the system's monotonic clock.
struct Markers {
  double from_ms = kNotMeasured;
  double to_ms = kNotMeasured;
  double allocated_bytes = kNotMeasured;
  std::vector<double> iteration_ms{};
  std::string mistake{};  ///< In the first marker that is malformed or repeated.

  /// Why they make no sense for a process of that lifetime; empty if they do.
  std::string mistake_for(double started_ms, double ended_ms) const;
};

/// Reads a run's standard error, while it is written or afterwards.
class StandardError {
 public:
  explicit StandardError(std::filesystem::path file) : file_(std::move(file)) {}

  /// Takes some of the whole lines that are new. Returns whether one began or ended the measured phase.
  bool read_on();
  void read_to_end();

  const Markers& markers() const { return markers_; }
  /// Whether the VM said that a thread, or the VM itself, ended for want of memory.
  bool tells_of_death_by_memory() const { return has_died_; }

 private:
  /// Where the lines are in the VM's report of an uncaught exception.
  enum class Report : uint8_t { outside, heading, trace };

  void read_lines(size_t most);
  void find_markers(std::string_view line);
  void find_death(std::string_view line);

  std::filesystem::path file_;
  std::ifstream in_;
  std::string line_;
  Markers markers_;
  Report report_ = Report::outside;
  bool has_died_ = false;
};

}  // namespace lab
