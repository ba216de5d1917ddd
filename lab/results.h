#pragma once

#include <array>

#include "lab/run_files.h"
#include "lab/table.h"

namespace lab {

enum class Outcome : uint8_t { ok, out_of_memory, timeout, crash, wrong_output };
constexpr std::array<std::string_view, 5> kOutcomeNames = {"ok", "out-of-memory", "timeout", "crash", "wrong-output"};

inline std::string name_of(Outcome outcome) { return std::string(kOutcomeNames[static_cast<size_t>(outcome)]); }

/// What was measured of one process. Its pauses and requests stay in its folder.
struct Measurement {
  Outcome outcome = Outcome::ok;
  int exit_status = 0;
  double wall_ms = 0;
  double cpu_ms = 0;
  double peak_resident_bytes = 0;
  double pauses = kNotMeasured;
  double pause_total_ms = kNotMeasured;
  double pause_max_ms = kNotMeasured;
  double allocated_bytes = kNotMeasured;
  double surviving_bytes = kNotMeasured;
  double metadata_bytes = kNotMeasured;
  std::string output_digest{};

  double throughput() const { return 1 - pause_total_ms / wall_ms; }
};

/// The conditions that an experiment repeats.
struct Conditions {
  std::string workload;
  std::string config;
  std::string heap;  ///< As the experiment has it, such as "2x".
  size_t heap_bytes = 0;

  bool operator==(const Conditions&) const = default;
};

/// A row of runs.csv.
struct Run {
  Conditions conditions;
  int number = 1;
  std::filesystem::path folder{};  ///< Relative to the results' folder.
  Measurement measured{};
};

/// All that summaries and reports are made from. The folder holds all of it, in runs.csv and results.json.
struct Results {
  std::filesystem::path folder;
  std::string title{};
  std::string experiment_json = "{}";
  std::map<std::string, std::string> descriptions{};  ///< By workload.
  std::map<std::string, size_t> minimum_heaps{};      ///< By workload, where a heap is a multiple.
  Provenance provenance{};
  std::vector<Run> runs{};  ///< By workload, heap and config, each in the experiment's order.
};

Table::Row fields_of(const Run& run);

/// Writes results.json: all but the runs.
void write_manifest(const Results& results);

/// Marks the workload's completed runs whose output is not the one that most configs gave. If no one output is that,
/// it marks them all, and returns false.
bool check_outputs(std::vector<Run>& runs, const std::string& workload);

}  // namespace lab
