#include "lab/experiments/provenance.h"

#include <fmt/chrono.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "gc/config/plugin_source.h"
#include "gc/output/machine.h"
#include "lab/experiments/identity.h"
#include "lab/experiments/runner.h"
#include "lab/files.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMachineFile = "machine.json";

/// What stands between `opening` and the next `closing`.
std::string text_between(const fs::path& file, std::string_view opening, char closing) {
  const std::string rest = text_after(file, opening).value_or("unknown");
  return rest.substr(0, rest.find(closing));
}

std::string describe_jdk(const fs::path& jdk) {
  return fmt::format("{} of {}, release file {}", jdk_version(jdk),
                     text_between(jdk / "release", "IMPLEMENTOR=\"", '"'), digest_of_file(jdk / "release"));
}

}  // namespace

Provenance machine_facts() {
  Provenance facts;
  for (const auto& [fact, value] : gc::build_and_machine()) facts[fact] = value;
  utsname system{};
  uname(&system);
  facts["kernel"] = fmt::format("{} {} {}", system.sysname, system.release, system.machine);
  facts["huge_pages"] = text_between("/sys/kernel/mm/transparent_hugepage/enabled", "[", ']');
  facts["memory"] = fmt::format("{:.1f} GB", static_cast<double>(sysconf(_SC_PHYS_PAGES) * getpagesize()) / (1 << 30));
  facts["date"] = fmt::format("{:%F}", fmt::gmtime(std::time(nullptr)));
  return facts;
}

Provenance software_facts(const Experiment& experiment, const Tools& tools) {
  Provenance facts = {{"build", gclab_digest(tools)}};
  for (const Variant& workload : experiment.workloads) merge(facts, {{"seed", std::to_string(workload.seed)}});
  if (experiment.needs_java()) facts["jdk"] = describe_jdk(tools.find_jdk());
  for (const Contender& contender : experiment.contenders) {
    const Conditions conditions{.workload = "", .config = contender.name, .heap = "", .setting = contender.setting};
    if (contender.kind == Contender::Kind::hotspot) {
      facts["jdk of " + conditions.base_config()] = describe_jdk(jdk_of(contender, tools));
    } else if (contender.kind == Contender::Kind::gclab && contender.config.collector->is_plugin) {
      facts["plug-in " + conditions.base_config()] = contender.config.collector->source->hash();
    }
  }
  return facts;
}

Provenance jar_facts(const FileDigests& files) {
  Provenance facts;
  for (const auto& [name, digest] : files) {
    if (name.ends_with(".jar")) merge(facts, {{"jar " + fs::path(name).filename().string(), digest}});
  }
  return facts;
}

void write_machine_facts(const fs::path& run_folder) {
  const nlohmann::json facts = machine_facts();
  write_file(run_folder / kMachineFile, facts.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

Provenance read_machine_facts(const fs::path& run_folder) try {
  return nlohmann::json::parse(std::ifstream(run_folder / kMachineFile));
} catch (const nlohmann::json::exception&) {
  // The runs' own files are often deleted, to save room.
  return {};
}

}  // namespace lab
