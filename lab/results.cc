#include "lab/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "gc/config/input.h"
#include "lab/files.h"
#include "workloads/process.h"

namespace lab {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

Run read_row(const CsvRecord& record) {
  return {.conditions = {record.text("workload"), record.text("config"), record.text("heap"),
                         static_cast<size_t>(record.number("heap_bytes", true)), record.text("collector"),
                         record.text("runtime"), record.text("setting")},
          .number = static_cast<int>(std::min(record.number("run", true), 1e9)),
          .folder = record.text("folder"),
          .measured = read_measurement(record)};
}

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

Table::Row fields_of(const Run& run) {
  const Conditions& conditions = run.conditions;
  Table::Row row = {text_field("workload", conditions.workload), text_field("config", conditions.label()),
                    number_field("heap_bytes", conditions.heap_bytes), number_field("run", run.number)};
  std::ranges::move(fields_of(run.measured), std::back_inserter(row));
  row.insert(row.end(), {text_field("heap", conditions.heap), text_field("collector", conditions.collector),
                         text_field("runtime", conditions.runtime), text_field("setting", conditions.setting),
                         text_field("folder", run.folder)});
  return row;
}

std::string runs_csv(std::span<const Run> runs) {
  Table header;
  header.add(fields_of(Run{}));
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
    Run& run = runs.emplace_back(read_row({records[0], records[i], fmt::format("{}, row {}", file.string(), i + 1)}));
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
