#include "lab/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>

#include "gc/config/input.h"
#include "lab/files.h"
#include "workloads/process.h"

namespace lab {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

struct NumberColumn {
  const char* name;
  double Measurement::* member;
  int decimals;
};

constexpr std::array<NumberColumn, 14> kNumberColumns = {{{"wall_ms", &Measurement::wall_ms, 3},
                                                          {"pause_total_ms", &Measurement::pause_total_ms, 4},
                                                          {"pause_max_ms", &Measurement::pause_max_ms, 4},
                                                          {"pauses", &Measurement::pauses, 0},
                                                          {"cpu_ms", &Measurement::cpu_ms, 3},
                                                          {"collector_cpu_ms", &Measurement::collector_cpu_ms, 3},
                                                          {"startup_ms", &Measurement::startup_ms, 3},
                                                          {"startup_pause_ms", &Measurement::startup_pause_ms, 4},
                                                          {"allocated_bytes", &Measurement::allocated_bytes, 0},
                                                          {"surviving_bytes", &Measurement::surviving_bytes, 0},
                                                          {"metadata_bytes", &Measurement::metadata_bytes, 0},
                                                          {"peak_hole_bytes", &Measurement::peak_hole_bytes, 0},
                                                          {"peak_resident_bytes", &Measurement::peak_resident_bytes, 0},
                                                          {"exit_status", &Measurement::exit_status, 0}}};

/// One record of runs.csv, by the names of its columns.
struct Record {
  const std::vector<std::string>& header;
  const std::vector<std::string>& fields;
  std::string place;

  [[noreturn]] void fail(std::string_view message) const {
    throw gc::InputError(fmt::format("{}: {}", place, message));
  }

  const std::string& text(std::string_view column) const {
    size_t index = std::ranges::find(header, column) - header.begin();
    if (index == header.size()) fail(fmt::format(R"(the first line has no column "{}" between commas)", column));
    if (fields.size() != header.size()) fail(fmt::format("it has {} fields, not {}", fields.size(), header.size()));
    return fields[index];
  }

  double number(std::string_view column, bool is_required = false) const {
    const std::string& field = text(column);
    double value = kNotMeasured;
    if (field.empty() && !is_required) return value;
    const char* end = std::from_chars(field.data(), field.data() + field.size(), value).ptr;
    if (end != field.data() + field.size() || !(value >= 0 && value < 1e18)) {
      fail(fmt::format(R"({} is "{}", and not a number like 12.5)", column, field));
    }
    return value;
  }

  Run run() const {
    Run run{
        .conditions = {text("workload"), text("config"), text("heap"), static_cast<size_t>(number("heap_bytes", true)),
                       text("collector"), text("runtime"), text("setting")},
        .number = static_cast<int>(std::min(number("run", true), 1e9)),
        .folder = text("folder")};
    size_t outcome = std::ranges::find(kOutcomeNames, text("outcome")) - kOutcomeNames.begin();
    if (outcome == kOutcomeNames.size()) fail(fmt::format(R"(unknown outcome "{}")", text("outcome")));
    run.measured = {.outcome = static_cast<Outcome>(outcome), .output_digest = text("output_digest")};
    for (const NumberColumn& column : kNumberColumns) run.measured.*column.member = number(column.name);
    return run;
  }
};

/// Returns false if no one output has the most votes.
bool vote_on_output(const std::vector<Run*>& runs) {
  // A config has one vote for each output that it gave, so that it cannot outvote another by finishing more often.
  std::map<std::string, std::set<std::string>> voters;
  for (const Run* run : runs) voters[run->measured.output_digest].insert(run->conditions.config);
  auto votes = [](const auto& output) { return output.second.size(); };
  auto winner = std::ranges::max_element(voters, {}, votes);
  bool agreed = std::ranges::count(voters, votes(*winner), votes) == 1;
  for (Run* run : runs) {
    run->measured.outcome =
        agreed && run->measured.output_digest == winner->first ? Outcome::ok : Outcome::wrong_output;
  }
  return agreed;
}

}  // namespace

void Measurement::add(const Recording& recording) {
  std::vector<double> lengths = recording.pause_lengths();
  pauses = lengths.size();
  pause_total_ms = std::accumulate(lengths.begin(), lengths.end(), 0.0);
  pause_max_ms = lengths.empty() ? 0 : std::ranges::max(lengths);
  collector_cpu_ms = recording.collector_cpu_ms;
  startup_pause_ms = recording.startup_pause_ms;
  allocated_bytes = recording.allocated_bytes;
  surviving_bytes = recording.surviving_bytes;
  metadata_bytes = recording.metadata_bytes;
  peak_hole_bytes = recording.peak_hole_bytes;
}

Table::Row fields_of(const Run& run) {
  const Conditions& conditions = run.conditions;
  Table::Row row = {text_field("workload", conditions.workload), text_field("config", conditions.label()),
                    number_field("heap_bytes", conditions.heap_bytes), number_field("run", run.number),
                    text_field("outcome", name_of(run.measured.outcome))};
  for (const NumberColumn& column : kNumberColumns) {
    row.push_back(number_field(column.name, run.measured.*column.member, column.decimals));
  }
  row.insert(row.end(), {number_field("throughput", run.measured.throughput(), 6), text_field("heap", conditions.heap),
                         text_field("collector", conditions.collector), text_field("runtime", conditions.runtime),
                         text_field("setting", conditions.setting),
                         text_field("output_digest", run.measured.output_digest), text_field("folder", run.folder)});
  return row;
}

std::string runs_csv(std::span<const Run> runs) {
  Table header;
  header.add(fields_of({}));
  std::string text = header.csv_header();
  for (const Run& run : runs) {
    Table row;
    row.add(fields_of(run));
    text += row.csv_rows();
  }
  return text;
}

std::vector<Run> read_runs(const fs::path& file, const fs::path& root) {
  auto records = parse_csv(workloads::read_text(file));
  std::vector<Run> runs;
  for (size_t i = 1; i < records.size(); i++) {
    Run& run = runs.emplace_back(Record{records[0], records[i], fmt::format("{}, row {}", file.string(), i + 1)}.run());
    run.place = root / run.folder;
  }
  return runs;
}

void write_manifest(const Results& results, const fs::path& folder) {
  Json manifest = {{"format", 1},
                   {"title", results.title},
                   {"experiment", Json::parse(results.experiment_json)},
                   {"identity", results.identity},
                   {"planned_runs", results.planned_runs},
                   {"descriptions", results.descriptions},
                   {"minimum_heap_bytes", results.minimum_heaps},
                   {"varying_outputs", results.varying_outputs},
                   {"provenance", results.provenance}};
  write_file(folder / kManifestFile, manifest.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

Results read_manifest(const fs::path& folder) try {
  Json manifest = Json::parse(std::ifstream(folder / kManifestFile));
  Results results{.title = manifest.at("title"), .experiment_json = manifest.at("experiment").dump()};
  manifest.at("identity").get_to(results.identity);
  manifest.at("planned_runs").get_to(results.planned_runs);
  manifest.at("descriptions").get_to(results.descriptions);
  manifest.at("minimum_heap_bytes").get_to(results.minimum_heaps);
  manifest.at("varying_outputs").get_to(results.varying_outputs);
  manifest.at("provenance").get_to(results.provenance);
  return results;
} catch (const Json::exception& error) {
  throw gc::InputError(
      fmt::format("{} is not as gclab compare writes it: {}", (folder / kManifestFile).string(), error.what()));
}

void merge(Provenance& into, const Provenance& facts) {
  for (const auto& [fact, value] : facts) {
    std::string& known = into[fact];
    if (("; " + known + "; ").find("; " + value + "; ") == std::string::npos)
      known += (known.empty() ? "" : "; ") + value;
  }
}

void check_outputs(Results& results) {
  std::map<std::string, std::vector<Run*>> completed;
  for (Run& run : results.runs) {
    bool has_output = run.measured.outcome == Outcome::ok || run.measured.outcome == Outcome::wrong_output;
    if (has_output && !results.varying_outputs.contains(run.conditions.workload)) {
      completed[run.conditions.workload].push_back(&run);
    }
  }
  for (const auto& [workload, runs] : completed) {
    if (vote_on_output(runs)) continue;
    gc::warn(fmt::format(R"(the runs of {} agree on no one output; if it should vary, give it "check_output": false)",
                         workload));
  }
}

}  // namespace lab
