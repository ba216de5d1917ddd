#pragma once

#include "gc/config/json_file.h"
#include "gc/config/option.h"
#include "lab/results.h"

namespace lab {

/// A figure of a config's runs that a goal can ask for the least of, or bound.
struct Quantity {
  enum class Of : uint8_t { mean, heap, pauses, latency, service };

  std::string key;   ///< As "latency_p99_ms".
  std::string name;  ///< As "p99 latency".
  Of of = Of::mean;
  double Measurement::* figure = nullptr;  ///< For a mean.
  double percent = 0;                      ///< Of the pauses or requests of all runs together.
  bool needs_quiet = true;                 ///< Whether time spent waiting for a CPU counts in it.

  bool is_size() const { return key.ends_with("_bytes"); }
  /// Of runs that ended well. NaN if one of them did not measure it. Throws InputError.
  double of_runs(std::span<const Run> runs) const;
  /// With its unit.
  std::string format(double value) const;
};

const std::vector<Quantity>& quantities();

/// As in "the least CPU time with p99 latency under 5 ms".
struct Goal {
  struct Bound {
    Quantity quantity;
    double limit;
  };

  Quantity least;
  std::vector<Bound> bounds{};
  int runs = 0;  ///< The fresh runs that test a choice; 0 for the default.

  std::string text() const;
};

inline constexpr gc::Option kFreshRuns{
    .name = "runs",
    .min = 1,
    .max = 1000,
    .help = "The fresh runs that test the best setting. By default the experiment's runs, and at least 3."};

/// Throws InputError.
Goal read_goal(const gc::JsonValue& json, bool has_java_workloads);

}  // namespace lab
