#include "lab/experiments/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iomanip>

#include "lab/files.h"
#include "workloads/input_files.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

/// The tasks of a job array all add to it.
constexpr const char* kOutputsFile = "runs/outputs.txt";

bool is_within(const fs::path& file, const fs::path& folder) {
  return file.native().starts_with((folder / "").native());
}

bool is_code(const fs::path& file) {
  return file.extension() == ".class" || file.extension() == ".jar" || file.extension() == ".java";
}

std::string name_of(const fs::path& file, const Variant& workload, const fs::path& directory) {
  if (workload.kind == workloads::Kind::driver) return file.filename();
  return as_utf8(is_within(file, directory) ? file.lexically_relative(directory) : file);
}

/// The innermost folder that has both files, with its slash; empty if there is none.
std::string common_folder(const std::string& one, const std::string& other) {
  const std::string prefix(one.begin(), std::ranges::mismatch(one, other).in1);
  const size_t slash = prefix.rfind('/');
  return slash == std::string::npos || slash == 0 ? "" : prefix.substr(0, slash + 1);
}

/// The names whose values differ, or that only one has.
template <class Map>
std::set<std::string> changed_names(const Map& before, const Map& after) {
  std::set<std::string> names;
  for (const auto& [one, other] : {std::pair{&before, &after}, std::pair{&after, &before}}) {
    for (const auto& [name, value] : *one) {
      if (auto found = other->find(name); found == other->end() || found->second != value) names.insert(name);
    }
  }
  return names;
}

}  // namespace

std::vector<std::string> differences(const FileDigests& before, const FileDigests& now) {
  // A file outside the workload's folder has another name once they have both moved.
  auto contents_outside = [](const FileDigests& files) {
    std::set<std::string> contents;
    for (const auto& [name, digest] : files) {
      if (name.starts_with('/')) contents.insert(digest + fs::path(name).filename().string());
    }
    return contents;
  };
  const std::set<std::string> contents_before = contents_outside(before);
  const std::set<std::string> contents_now = contents_outside(now);
  std::vector<std::string> lines;
  for (const std::string& name : changed_names(before, now)) {
    const std::string file = fs::path(name).filename();
    if (before.contains(name) && now.contains(name)) {
      lines.push_back(name + " has changed");
    } else if (before.contains(name) && !contents_now.contains(before.at(name) + file)) {
      lines.push_back(name + " is missing");
    } else if (now.contains(name) && !contents_before.contains(now.at(name) + file)) {
      lines.push_back(name + " is new");
    }
  }
  return lines;
}

Inputs::Inputs(const Experiment& experiment, const fs::path& folder) : experiment_(experiment), folder_(folder) {
  std::ifstream in(folder / kOutputsFile);
  for (Key key; in >> std::quoted(key.first) >> std::quoted(key.second);) outputs_.insert(key);
}

bool Inputs::is_output(const std::string& base, const std::string& name, const FileDigests& known) const {
  if (outputs_.contains({base, name})) return true;
  if (known.contains(name) || is_code(name)) return false;
  for (size_t slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1)) {
    if (outputs_.contains({base, name.substr(0, slash + 1)})) return true;
  }
  return false;
}

Inputs::Listing Inputs::list(const Variant& workload, const FileDigests& known) const {
  std::vector<fs::path> files = workloads::input_files(workload, workload.seed);
  for (const Contender& contender : experiment_.contenders) {
    if (contender.flags.empty() || !contender.can_run(workload)) continue;
    std::ranges::move(workloads::input_files(contender.flags, workload.directory), std::back_inserter(files));
  }
  const std::string base = workload.conditions().base_workload();
  const fs::path directory = fs::weakly_canonical(workload.directory);
  Listing listing;
  for (const fs::path& file : files) {
    const std::string name = name_of(file, workload, directory);
    if (!is_within(file, folder_) && !is_output(base, name, known)) listing[name] = {file, stamp_of(file)};
  }
  return listing;
}

FileDigests Inputs::digests_of(const Listing& listing) {
  FileDigests digests;
  for (const auto& [name, file] : listing) {
    auto [known, is_new] = digest_by_stamp_.try_emplace(file.stamp);
    if (is_new) known->second = digest_of_file(file.path);
    digests[name] = known->second;
  }
  return digests;
}

FileDigests Inputs::digests_of(const Variant& workload, const FileDigests& known) {
  return digests_of(list(workload, known));
}

void Inputs::drop_outputs(const Variant& workload, FileDigests& files) const {
  const std::string base = workload.conditions().base_workload();
  std::erase_if(files, [&](const auto& file) { return outputs_.contains({base, file.first}); });
}

void Inputs::confirm(const Variant& workload, const FileDigests& files) {
  const std::string base = workload.conditions().base_workload();
  for (const auto& [name, digest] : files) confirmed_.emplace(base, name);
}

void Inputs::add_output(const Key& key) {
  if (!outputs_.insert(key).second) return;
  std::ofstream(folder_ / kOutputsFile, std::ios::app)
      << std::quoted(key.first) << ' ' << std::quoted(key.second) << '\n';
}

/// The listings are from before, between and after two runs.
void Inputs::learn_outputs(const Variant& workload, const Listing& before, const Listing& between,
                           const Listing& after) {
  const std::string base = workload.conditions().base_workload();
  const std::set<std::string> by_first = changed_names(before, between);
  auto new_in_first = std::ranges::find_if(by_first, [&](const std::string& name) { return !before.contains(name); });
  for (const std::string& name : changed_names(between, after)) {
    const File& file = after.contains(name) ? after.at(name) : between.at(name);
    if (is_code(name) || confirmed_.contains({base, name}) ||
        std::ranges::count(workload.inputs, file.path.native()) > 0)
      continue;
    if (by_first.contains(name)) {
      add_output({base, name});
    } else if (!between.contains(name) && new_in_first != by_first.end()) {
      // Each run writes to a new name.
      if (std::string folder = common_folder(name, *new_in_first); !folder.empty()) add_output({base, folder});
    }
  }
}

FileDigests Inputs::watch(const Variant& workload, const FileDigests& known, const std::function<void()>& run) {
  const Listing before = list(workload, known);
  run();
  Listing between = list(workload, known);
  if (between == before) return digests_of(between);
  run();
  Listing after = list(workload, known);
  learn_outputs(workload, before, between, after);
  const std::string base = workload.conditions().base_workload();
  for (Listing* listing : {&between, &after}) {
    std::erase_if(*listing, [&](const auto& file) { return is_output(base, file.first, known); });
  }
  if (between != after) stop_for_change(workload, *changed_names(between, after).begin() + " has changed");
  return digests_of(after);
}

void stop_for_change(const Variant& workload, const std::string& change) {
  throw gc::InputError(fmt::format(
      "{}: {} in mid-experiment; the same command makes this workload's runs anew, or goes on if you undo the change",
      workload.name, change));
}

}  // namespace lab
