#include "lab/experiments/recipe.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "gc/config/settings.h"
#include "lab/experiments/provenance.h"

namespace lab {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

[[noreturn]] void fail_to_read(const Json::exception& error) {
  throw gc::InputError(
      fmt::format("the recipe in {} is not as gclab compare writes it: {}", kManifestFile, error.what()));
}

/// The files that the listed workload of that name read, in all its variants, by the names that are relative.
std::set<std::string> own_files(const Recipe& recipe, const std::string& workload) {
  std::set<std::string> names;
  for (auto each = recipe.files.lower_bound(workload); each != recipe.files.end(); ++each) {
    if (!each->first.starts_with(workload)) break;
    if (each->first != workload && each->first.find('=', workload.size()) == std::string::npos) continue;
    for (const auto& [name, digest] : each->second) {
      if (!name.starts_with('/')) names.insert(name);
    }
  }
  return names;
}

/// A workload's files may have been copied along with the results, be where they were, or be in the working folder.
fs::path find_folder(const Json& places, const std::set<std::string>& files, const fs::path& results) {
  const std::array<fs::path, 3> folders = {fs::weakly_canonical(results / places.at("from_results").get<std::string>()),
                                           places.at("absolute").get<std::string>(), fs::current_path()};
  return *std::ranges::max_element(folders, {}, [&](const fs::path& folder) {
    std::error_code ignored;
    auto is_there = [&](const std::string& name) { return fs::exists(folder / name, ignored); };
    return fs::is_directory(folder, ignored) ? std::ranges::count_if(files, is_there) : -1;
  });
}

/// One that is not where it was gives way to one of the same feature release, or else to gclab's own.
void find_jdk(Json& config, const Provenance& original) {
  if (!config.contains("jdk") || !jdk_version(config["jdk"].get<std::string>()).empty()) return;
  config.erase("jdk");
  auto was = original.find("jdk of " + config.at("name").get<std::string>());
  if (was == original.end()) return;
  std::error_code ignored;
  for (const fs::path& jdk : std::set<fs::path>(fs::directory_iterator("/usr/lib/jvm", ignored), {})) {
    if (std::stoi("0" + jdk_version(jdk)) == std::stoi("0" + was->second)) config["jdk"] = jdk.string();
  }
}

Experiment read_format_2(const Results& results, const fs::path& folder) try {
  Json recipe = Json::parse(results.recipe_json);
  Json& design = recipe.at("experiment");
  const Recipe known = read_recipe(results);
  std::vector<fs::path> folders;
  for (const Json& workload : design.at("workloads")) {
    folders.push_back(
        find_folder(recipe.at("folders").at(folders.size()), own_files(known, workload.at("name")), folder));
  }
  for (Json& config : design.at("configs")) find_jdk(config, results.provenance);
  return read_whole_experiment(
      gc::JsonValue::parse(design.dump(), "the recipe in " + (folder / kManifestFile).string()), folders);
} catch (const Json::exception& error) {
  fail_to_read(error);
}

/// Format 1 has the experiment only as it was given, so the files that it names must be beside the results.
Experiment read_format_1(const Results& results, const fs::path& folder) {
  return read_experiment(
      gc::JsonValue::parse(results.experiment_json, "the experiment in " + (folder / kManifestFile).string()),
      folder.parent_path());
}

/// Without its jars, or with none of its files, a program could only crash in every run.
void require_program(const Variant& workload, const FileDigests& before, const FileDigests& now) {
  for (const std::string& change : differences(before, now)) {
    if (!change.ends_with(now.empty() ? " is missing" : ".jar is missing")) continue;
    auto is_replaced = [&](const auto& file) {
      return change.ends_with("/" + fs::path(file.first).filename().string() + " is missing");
    };
    if (std::ranges::any_of(now, is_replaced)) continue;
    throw gc::InputError(
        fmt::format("{}: {}; give this command in the folder that has the program's files", workload.name, change));
  }
}

}  // namespace

Recipe::DefaultHeap default_heap_here() {
  const gc::Settings settings = gc::Settings::from_flags({});
  return {settings.initial_heap(), settings.max_heap()};
}

std::string write_recipe(const Experiment& experiment, const Recipe& recipe, const fs::path& folder) {
  Json json = {{"experiment", Json::parse(experiment.whole_json)},
               {"default_heap_bytes", {{"initial", recipe.default_heap.initial}, {"max", recipe.default_heap.max}}}};
  json["experiment"]["runs"] = experiment.runs;
  for (const fs::path& own : experiment.folders) {
    json["folders"].push_back({{"absolute", own.string()}, {"from_results", fs::proximate(own, folder).string()}});
  }
  json["files"] = Json::object();
  for (const auto& [workload, files] : recipe.files) {
    // A list, because an ordered object takes quadratic time to fill, and a class path may have many thousand files.
    Json& list = json["files"][workload] = Json::array();
    for (const auto& [name, digest] : files) list.push_back(fmt::format("{} {}", digest, name));
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Recipe read_recipe(const Results& results) try {
  if (results.format == 1) return {.default_heap = default_heap_here()};
  const Json json = Json::parse(results.recipe_json);
  const Json& heap = json.at("default_heap_bytes");
  Recipe recipe{.default_heap = {heap.at("initial"), heap.at("max")}};
  for (const auto& workload : json.at("files").items()) {
    FileDigests& files = recipe.files[workload.key()];
    for (const std::string line : workload.value())
      files[line.substr(line.find(' ') + 1)] = line.substr(0, line.find(' '));
  }
  return recipe;
} catch (const Json::exception& error) {
  fail_to_read(error);
}

Experiment experiment_of(const fs::path& folder) {
  if (!fs::exists(folder / kManifestFile)) {
    throw gc::InputError(fmt::format("{} has no {}; give an experiment's file, or a folder that gclab compare wrote",
                                     folder.string(), kManifestFile));
  }
  const fs::path place = fs::canonical(folder);
  Results results = read_manifest(place);
  Experiment experiment = results.format == 1 ? read_format_1(results, place) : read_format_2(results, place);
  experiment.name = results.title;
  experiment.json = results.experiment_json;
  experiment.original = {place, std::move(results)};
  return experiment;
}

std::vector<std::string> differences_from_original(const Experiment& experiment, const Tools& tools) {
  if (!experiment.original) return {};
  const auto& [folder, original] = *experiment.original;
  Provenance here = machine_facts();
  here.merge(software_facts(experiment, tools));
  std::vector<std::string> lines;
  for (const auto& [fact, value] : here) {
    auto was = original.provenance.find(fact);
    if (fact == "date" || was == original.provenance.end() || was->second == value) continue;
    lines.push_back(fmt::format("{} was {}, and is {}", fact, was->second, value));
  }
  if (original.format == 1) lines.emplace_back("results of format 1 do not tell their JDKs and jars");
  const Recipe recipe = read_recipe(original);
  Inputs inputs(experiment, folder);
  for (const Variant& workload : experiment.workloads) {
    auto before = recipe.files.find(workload.name);
    if (before == recipe.files.end()) continue;
    const FileDigests now = inputs.digests_of(workload, before->second);
    require_program(workload, before->second, now);
    for (const std::string& change : differences(before->second, now)) {
      lines.push_back(fmt::format("{}, for {}", change, workload.conditions().base_workload()));
    }
  }
  std::set<std::string> seen;
  std::erase_if(lines, [&](const std::string& line) { return !seen.insert(line).second; });
  return lines;
}

}  // namespace lab
