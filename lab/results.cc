#include "lab/results.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "lab/files.h"

namespace lab {

Table::Row fields_of(const Run& run) {
  const Measurement& measured = run.measured;
  return {text_field("workload", run.conditions.workload),
          text_field("config", run.conditions.config),
          number_field("heap_bytes", run.conditions.heap_bytes),
          number_field("run", run.number),
          text_field("outcome", name_of(measured.outcome)),
          number_field("wall_ms", measured.wall_ms, 3),
          number_field("pause_total_ms", measured.pause_total_ms, 3),
          number_field("pause_max_ms", measured.pause_max_ms, 3),
          number_field("pauses", measured.pauses, 0),
          number_field("throughput", measured.throughput(), 6),
          number_field("cpu_ms", measured.cpu_ms, 3),
          number_field("allocated_bytes", measured.allocated_bytes, 0),
          number_field("surviving_bytes", measured.surviving_bytes, 0),
          number_field("metadata_bytes", measured.metadata_bytes, 0),
          number_field("peak_resident_bytes", measured.peak_resident_bytes, 0),
          text_field("heap", run.conditions.heap),
          number_field("exit_status", measured.exit_status),
          text_field("folder", run.folder)};
}

void write_manifest(const Results& results) {
  using Json = nlohmann::ordered_json;
  Json manifest = {{"format", 1},
                   {"title", results.title},
                   {"experiment", Json::parse(results.experiment_json)},
                   {"descriptions", results.descriptions},
                   {"minimum_heap_bytes", results.minimum_heaps},
                   {"provenance", results.provenance}};
  write_file(results.folder / "results.json", manifest.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

bool check_outputs(std::vector<Run>& runs, const std::string& workload) {
  auto completed = [&](const Run& run) {
    return run.conditions.workload == workload && run.measured.outcome == Outcome::ok;
  };
  // A config has one vote for each output that it gave, so that it cannot outvote another by finishing more often.
  std::map<std::string, std::set<std::string>> voters;
  for (const Run& run : runs) {
    if (completed(run)) voters[run.measured.output_digest].insert(run.conditions.config);
  }
  if (voters.size() <= 1) return true;
  auto votes = [](const auto& output) { return output.second.size(); };
  auto winner = std::ranges::max_element(voters, {}, votes);
  bool agreed = std::ranges::count(voters, votes(*winner), votes) == 1;
  for (Run& run : runs) {
    if (completed(run) && !(agreed && run.measured.output_digest == winner->first)) {
      run.measured.outcome = Outcome::wrong_output;
    }
  }
  return agreed;
}

}  // namespace lab
