#include "lab/report/sources.h"

#include <fmt/format.h>

#include <algorithm>

#include "gc/config/input.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

/// The last `parts` of the path, without a file's ending if that is all.
std::string tail_of(const fs::path& path, size_t parts) {
  if (parts == 0) return fs::is_directory(path) ? path.filename() : path.stem();
  std::vector<fs::path> all(path.begin(), path.end());
  fs::path tail;
  for (size_t i = all.size() - std::min(parts, all.size()); i < all.size(); i++) tail /= all[i];
  return tail;
}

/// As short as tells the sources apart.
std::vector<std::string> names_of(const std::vector<fs::path>& sources) {
  std::vector<fs::path> paths(sources.size());
  std::ranges::transform(sources, paths.begin(), [](const fs::path& source) { return fs::canonical(source); });
  for (size_t parts = 0;; parts++) {
    std::vector<std::string> names(paths.size());
    std::ranges::transform(paths, names.begin(), [&](const fs::path& path) { return tail_of(path, parts); });
    if (std::set(names.begin(), names.end()).size() == names.size()) return names;
  }
}

Results read_folder(const fs::path& folder) {
  if (!fs::exists(folder / kManifestFile)) {
    throw gc::InputError(
        fmt::format("{} has no {}, so gclab compare did not write it; name any logs or statistics files in it",
                    folder.string(), kManifestFile));
  }
  Results results = read_manifest(folder);
  results.runs = read_runs(folder / kRunsFile, folder);
  if (results.runs.empty()) {
    throw gc::InputError(folder.string() + " has no runs yet; its gclab compare makes them, or merges a job array's");
  }
  if (results.runs.size() < results.planned_runs) check_outputs(results);
  return results;
}

/// By the first file of each run.
std::map<fs::path, Recording> read_files(const std::vector<fs::path>& sources) {
  std::set<fs::path> seen;
  std::vector<fs::path> files;
  for (const fs::path& source : sources) {
    if (fs::exists(source) && !fs::is_directory(source) && !fs::is_regular_file(source)) {
      throw gc::InputError(source.string() + " is not a plain file; save it as one first");
    }
    if (!seen.insert(fs::canonical(source)).second) throw gc::InputError(source.string() + " is given twice");
    if (!fs::is_directory(source)) files.push_back(source);
  }
  std::map<fs::path, Recording> recordings;
  for (RecordedRun& run : read_recordings(files)) recordings[run.files[0]] = std::move(run.recording);
  return recordings;
}

Results results_of(Recording recording, const fs::path& file, const std::string& name) {
  for (const std::string& caveat : recording.caveats) {
    gc::warn(fmt::format("{} {}", file.string(), caveat));
    merge(recording.provenance, {{"log of " + name, "It " + caveat}});
  }
  std::string workload = recording.provenance.contains("workload") ? recording.provenance["workload"] : "recorded runs";
  recording.provenance.erase("workload");
  Run run{.conditions = {workload, name, "own", static_cast<size_t>(std::min(recording.heap_bytes, 1e18)),
                         recording.collector},
          .folder = file.filename(),
          .measured = {.format = recording.format,
                       .outcome =
                           recording.outcome == Recording::Ending::out_of_memory ? Outcome::out_of_memory : Outcome::ok,
                       .outcome_is_known = recording.outcome != Recording::Ending::unknown,
                       .wall_ms = recording.wall_ms,
                       .cpu_ms = recording.cpu_ms,
                       .peak_resident_bytes = recording.peak_resident_bytes},
          .place = file};
  run.measured.add(recording);
  run.recording = std::make_shared<Recording>(std::move(recording));
  return {.title = name, .planned_runs = 1, .provenance = run.recording->provenance, .runs = {run}};
}

}  // namespace

Results read_sources(const std::vector<fs::path>& given) {
  std::map<fs::path, Recording> recordings = read_files(given);
  std::vector<fs::path> sources = given;
  std::erase_if(sources, [&](const fs::path& each) { return !fs::is_directory(each) && !recordings.contains(each); });
  const std::vector<std::string> names = names_of(sources);
  Results all;
  for (size_t i = 0; i < sources.size(); i++) {
    bool is_folder = fs::is_directory(sources[i]);
    Results one =
        is_folder ? read_folder(sources[i]) : results_of(std::move(recordings[sources[i]]), sources[i], names[i]);
    if (sources.size() == 1) return one;
    for (Run& run : one.runs) {
      if (is_folder) run.conditions.source = names[i];
      all.runs.push_back(std::move(run));
    }
    all.planned_runs += one.planned_runs;
    all.descriptions.merge(one.descriptions);
    for (const auto& [fact, value] : one.provenance) {
      merge(all.provenance, {{is_folder ? fmt::format("{} ({})", fact, names[i]) : fact, value}});
    }
  }
  all.title = names.size() > 4 ? fmt::format("{} and {} more", names[0], names.size() - 1)
                               : fmt::to_string(fmt::join(names, " beside "));
  return all;
}

}  // namespace lab
