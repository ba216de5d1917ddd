#include "lab/experiments/identity.h"

#include <fmt/ranges.h>

#include "lab/files.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

fs::path vm_of(const Tools& tools) { return tools.gclab.parent_path() / "../lib/gclab/libjvm.so"; }

std::string of_build(const Experiment& experiment, const Tools& tools, std::string (*of_file)(const fs::path&)) {
  std::string parts = of_file(tools.gclab) + of_file(vm_of(tools));
  if (experiment.needs_java()) parts += of_file(tools.find_jdk() / "release");
  for (const Contender& contender : experiment.contenders) {
    if (!contender.jdk.empty()) parts += of_file(contender.jdk / "release");
  }
  return digest(parts);
}

}  // namespace

std::string workload_digest(const Variant& workload) {
  return digest(fmt::format("{} {} {} {} {}", workload.seed, workload.program, workload.arguments, workload.parameters,
                            workload.check_output));
}

std::string contender_digest(const Contender& contender) {
  gc::Config config = contender.config;
  config.name.clear();
  return digest(fmt::format("{} {} {}", contender.collector, contender.flags,
                            contender.kind == Contender::Kind::gclab ? gc::write_config(config) : ""));
}

std::string gclab_digest(const Tools& tools) {
  return digest(digest_of_file(tools.gclab) + digest_of_file(vm_of(tools)));
}

std::string build_stamp(const Experiment& experiment, const Tools& tools) {
  return of_build(experiment, tools, stamp_of);
}

std::map<std::string, std::string> identity_of(const Experiment& experiment, const Tools& tools) {
  std::string design = fmt::format("{} {}\n", experiment.seed, experiment.timeout_seconds);
  for (const Variant& each : experiment.workloads) design += fmt::format("{} {}\n", each.name, workload_digest(each));
  for (const Contender& each : experiment.contenders) {
    design += fmt::format("{} {}\n", each.name, contender_digest(each));
  }
  for (const HeapChoice& heap : experiment.heaps) design += heap.label + "\n";
  return {{"experiment", digest(design)}, {"build", of_build(experiment, tools, digest_of_file)}};
}

}  // namespace lab
