#include "lab/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "gc/config/json_file.h"
#include "lab/files.h"
#include "workloads/process.h"

namespace lab {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

/// As format 1 had it when its experiment named none.
constexpr double kFormat1TimeoutSeconds = 600;

Conditions read_conditions(const CsvRecord& record) {
  Conditions conditions{record.text("workload"),  record.text("config"),
                        record.text("heap"),      static_cast<size_t>(record.number("heap_bytes", true)),
                        record.text("collector"), record.text("runtime"),
                        record.text("setting")};
  if (!record.has("workload_setting")) return conditions;
  conditions.workload_setting = record.text("workload_setting");
  conditions.seed = static_cast<int64_t>(std::fmax(record.number("seed"), -1));
  conditions.offered_load = std::fmax(record.number("offered_load"), 0);
  return conditions;
}

Run read_row(const CsvRecord& record) {
  return {.conditions = read_conditions(record),
          .number = static_cast<int>(std::min(record.number("run", true), 1e9)),
          .folder = record.text("folder"),
          .measured = read_measurement(record)};
}

/// The parts of a setting like "nursery=2m use_tlab=true". No swept name or value has a space.
std::vector<std::string> assignments_in(const std::string& setting) {
  std::istringstream words(setting);
  return {std::istream_iterator<std::string>(words), {}};
}

std::string without_setting(const std::string& name, const std::string& setting) {
  return name.ends_with(" " + setting) ? name.substr(0, name.size() - setting.size() - 1) : name;
}

double format_1_timeout(const Results& results) {
  auto given = gc::JsonValue::parse(results.experiment_json, kManifestFile).find("timeout_seconds");
  return given ? given->as_number(0, INFINITY) : kFormat1TimeoutSeconds;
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

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Choice, workload, heap, config, is_confirmed, subject, text)

std::map<std::string, std::string> Conditions::swept() const {
  std::map<std::string, std::string> values;
  for (const std::string& assignment : assignments_in(workload_setting + " " + setting)) {
    size_t equals = assignment.find('=');
    if (equals != std::string::npos) values[assignment.substr(0, equals)] = assignment.substr(equals + 1);
  }
  return values;
}

std::string Conditions::base_config() const { return without_setting(config, setting); }
std::string Conditions::base_workload() const { return without_setting(workload, workload_setting); }

std::string Conditions::workload_without_load() const {
  std::string name = base_workload();
  for (const std::string& assignment : assignments_in(workload_setting)) {
    if (!assignment.starts_with(fmt::format("{}=", kLoadParameter))) name += " " + assignment;
  }
  return name;
}

std::set<std::string> swept_names(std::span<const Run> runs) {
  std::set<std::string> names;
  for (const Run& run : runs) {
    for (const auto& [name, value] : run.conditions.swept()) names.insert(name);
  }
  return names;
}

Table::Row design_fields(const Conditions& conditions, const std::set<std::string>& swept) {
  Table::Row row = {
      number_field("seed", conditions.seed >= 0 ? conditions.seed : kNotMeasured, 0),
      number_field("offered_load", conditions.offered_load > 0 ? conditions.offered_load : kNotMeasured, 0)};
  std::map<std::string, std::string> values = conditions.swept();
  for (const std::string& name : swept) {
    if (name != "seed") row.push_back(text_field(name, values[name]));
  }
  return row;
}

Table::Row fields_of(const Run& run, const std::set<std::string>& swept) {
  const Conditions& conditions = run.conditions;
  Table::Row row = {text_field("workload", conditions.workload), text_field("config", conditions.label()),
                    number_field("heap_bytes", conditions.heap_bytes), number_field("run", run.number)};
  std::ranges::move(fields_of(run.measured), std::back_inserter(row));
  row.insert(row.end(),
             {text_field("heap", conditions.heap), text_field("collector", conditions.collector),
              text_field("runtime", conditions.runtime), text_field("setting", conditions.setting),
              text_field("folder", run.folder), text_field("workload_setting", conditions.workload_setting)});
  std::ranges::move(design_fields(conditions, swept), std::back_inserter(row));
  return row;
}

std::string runs_csv(std::span<const Run> runs, const std::set<std::string>& swept) {
  Table header;
  header.add(fields_of(Run{}, swept));
  std::string text = header.csv_header();
  for (const Run& run : runs) {
    Table row;
    row.add(fields_of(run, swept));
    text += row.csv_rows();
  }
  return text;
}

std::string runs_csv(std::span<const Run> runs) { return runs_csv(runs, swept_names(runs)); }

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
  Json manifest = {{"format", results.format},
                   {"title", results.title},
                   {"experiment", Json::parse(results.experiment_json)},
                   {"identity", results.identity},
                   {"planned_runs", results.planned_runs},
                   {"timeout_seconds", results.timeout_seconds},
                   {"descriptions", results.descriptions},
                   {"minimum_heap_bytes", results.minimum_heaps},
                   {"own_minimum_heap_bytes", results.own_minimum_heaps},
                   {"choices", nlohmann::json(results.choices)},
                   {"varying_outputs", results.varying_outputs},
                   {"provenance", results.provenance},
                   {"recipe", Json::parse(results.recipe_json)}};
  write_file(folder / kManifestFile, manifest.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

Results read_manifest(const fs::path& folder) try {
  Json manifest = Json::parse(std::ifstream(folder / kManifestFile));
  if (manifest.at("format") > Measurement::kFormat) {
    throw gc::InputError(fmt::format("{} has results of format {}, and this gclab knows none after {}", folder.string(),
                                     manifest["format"].dump(), Measurement::kFormat));
  }
  Results results{.title = manifest.at("title"),
                  .experiment_json = manifest.at("experiment").dump(),
                  .format = manifest.at("format")};
  manifest.at("identity").get_to(results.identity);
  manifest.at("planned_runs").get_to(results.planned_runs);
  manifest.at("descriptions").get_to(results.descriptions);
  manifest.at("minimum_heap_bytes").get_to(results.minimum_heaps);
  manifest.at("varying_outputs").get_to(results.varying_outputs);
  manifest.at("provenance").get_to(results.provenance);
  if (results.format == 1) {
    results.timeout_seconds = format_1_timeout(results);
    return results;
  }
  manifest.at("timeout_seconds").get_to(results.timeout_seconds);
  manifest.at("own_minimum_heap_bytes").get_to(results.own_minimum_heaps);
  nlohmann::json(manifest.at("choices")).get_to(results.choices);
  results.recipe_json = manifest.at("recipe").dump();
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
