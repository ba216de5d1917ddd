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
  std::vector<fs::path> paths;
  for (const fs::path& source : sources) {
    fs::path path = fs::canonical(source);
    if (std::ranges::count(paths, path) > 0) throw gc::InputError(source.string() + " is given twice");
    paths.push_back(path);
  }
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

Results read_file(const fs::path& file, const std::string& name) {
  if (!fs::is_regular_file(file)) throw gc::InputError(file.string() + " is not a plain file; save it as one first");
  Recording recording = read_recording(file);
  std::string workload = recording.provenance.contains("workload") ? recording.provenance["workload"] : "recorded runs";
  recording.provenance.erase("workload");
  Run run{.conditions = {workload, name, "own", static_cast<size_t>(std::min(recording.heap_bytes, 1e18)),
                         recording.collector},
          .folder = file.filename(),
          .measured = {.wall_ms = recording.wall_ms,
                       .cpu_ms = recording.cpu_ms,
                       .peak_resident_bytes = recording.peak_resident_bytes},
          .place = file};
  run.measured.add(recording);
  run.recording = std::make_shared<Recording>(std::move(recording));
  return {.title = name, .planned_runs = 1, .provenance = run.recording->provenance, .runs = {run}};
}

}  // namespace

Results read_sources(const std::vector<fs::path>& sources) {
  const std::vector<std::string> names = names_of(sources);
  Results all;
  for (size_t i = 0; i < sources.size(); i++) {
    bool is_folder = fs::is_directory(sources[i]);
    Results one = is_folder ? read_folder(sources[i]) : read_file(sources[i], names[i]);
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
