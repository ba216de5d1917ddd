#include "lab/experiments/identity.h"

#include <fmt/ranges.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>

#include "gc/config/data_directory.h"
#include "lab/files.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

/// Other files that the command line names may be the program's output, and change with every run.
std::string code_named_by(const workloads::Workload& workload) {
  std::vector<fs::path> paths = {workload.directory};
  for (const std::string& argument : workload.arguments) {
    std::vector<std::string> parts;
    for (const auto& part : boost::split(parts, argument, boost::is_any_of(":")))
      paths.push_back(workload.directory / part);
  }
  std::string digests;
  std::error_code ignored;
  for (const fs::path& path : paths) {
    if (path.extension() == ".jar" || path.extension() == ".java") digests += digest_of_file(path);
    if (!fs::is_directory(path, ignored)) continue;
    for (const std::string& argument : workload.arguments) {
      fs::path main_class = path / (boost::replace_all_copy(argument, ".", "/") + ".class");
      if (fs::exists(main_class, ignored)) digests += digest_of_file(main_class);
    }
  }
  return digests;
}

std::string build_digest(const Experiment& experiment, const Tools& tools) {
  std::string parts = digest_of_file(tools.gclab);
  parts += digest_of_file(tools.gclab.parent_path() / "../lib/gclab/libjvm.so");
  auto is_java = [](const workloads::Workload& workload) { return workload.kind != workloads::Kind::synthetic; };
  if (std::ranges::any_of(experiment.workloads, is_java)) parts += jdk_version(tools.find_jdk());
  for (const Contender& contender : experiment.contenders) {
    if (!contender.jdk.empty()) parts += digest_of_file(contender.jdk / "release");
  }
  return digest(parts);
}

}  // namespace

std::string workload_digest(const workloads::Workload& workload, int64_t seed) {
  std::string parts = fmt::format("{} {} {} {}", seed, workload.program, workload.arguments, workload.parameters);
  if (workload.kind == workloads::Kind::java) parts += code_named_by(workload);
  if (workload.kind == workloads::Kind::driver) {
    fs::path sources = gc::data_directory() / "workloads/java";
    for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(sources), {})) parts += digest_of_file(file);
  }
  return digest(parts);
}

std::map<std::string, std::string> identity_of(const Experiment& experiment, const Tools& tools) {
  std::string design = fmt::format("{} {}\n", experiment.runs, experiment.timeout_seconds);
  for (const workloads::Workload& workload : experiment.workloads) {
    design +=
        fmt::format("{} {} {}\n", workload.name, workload.check_output, workload_digest(workload, experiment.seed));
  }
  for (const Contender& contender : experiment.contenders) {
    std::string config = contender.kind == Contender::Kind::gclab ? gc::write_config(contender.config) : "";
    design += fmt::format("{} {} {}\n", contender.name, config, contender.flags);
  }
  for (const HeapChoice& heap : experiment.heaps) design += heap.label + "\n";
  return {{"experiment", digest(design)}, {"build", build_digest(experiment, tools)}};
}

}  // namespace lab
