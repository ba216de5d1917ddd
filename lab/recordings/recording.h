#pragma once

#include <filesystem>
#include <limits>
#include <map>
#include <vector>

#include "gc/events/events.h"
#include "gc/output/pause_statistics.h"

namespace lab {

constexpr double kNotMeasured = std::numeric_limits<double>::quiet_NaN();
constexpr double kMegabyte = 1 << 20;
constexpr const char* kStallPhase = "Stall for memory";

/// Facts about a build and a machine, by name.
using Provenance = std::map<std::string, std::string>;

/// What a collector told of one run, in a statistics file or a log. Times are in milliseconds, and sizes in bytes.
struct Recording {
  struct Occupancy {
    double time;
    double used;
  };

  std::string collector{};
  Provenance provenance{};
  double heap_bytes = 0;
  double clock_origin_ms = kNotMeasured;  ///< Time 0, on the system's monotonic clock.
  double wall_ms = 0;
  double cpu_ms = kNotMeasured;
  double collector_cpu_ms = kNotMeasured;  ///< In pauses, and in concurrent phases where that is known.
  double startup_pause_ms = kNotMeasured;  ///< Of the pauses that begin_at() dropped.
  double allocated_bytes = kNotMeasured;
  double surviving_bytes = kNotMeasured;
  double metadata_bytes = kNotMeasured;
  double peak_resident_bytes = kNotMeasured;
  double peak_hole_bytes = kNotMeasured;
  std::vector<gc::Interval> pauses{};
  std::vector<gc::Interval> concurrent_phases{};
  std::vector<Occupancy> occupancy{};        ///< In order of time.
  std::map<std::string, double> phase_ms{};  ///< As "Young: Evacuate from roots". They need not fill the pauses.
  std::vector<gc::Cohort> lifetimes{};

  /// Adds a pause. One that overlaps the last by no more than the clock's `resolution` is taken to follow it.
  void add_pause(double start, double duration, double resolution);
  void sort_occupancy();
  /// Drops what came before `time`, which becomes time 0.
  void begin_at(double time);

  gc::PauseTimeline timeline() const { return {pauses, wall_ms}; }
  /// The pauses' lengths, once those that overlap are merged.
  std::vector<double> pause_lengths() const;
};

/// Reads the file of -XX:GCStats. Throws InputError.
Recording read_statistics(const std::filesystem::path& file);

/// Reads a log of HotSpot or of gclab, unified or classic. Throws InputError.
Recording read_log(const std::filesystem::path& file);

/// Reads either. Throws InputError.
Recording read_recording(const std::filesystem::path& file);

}  // namespace lab
