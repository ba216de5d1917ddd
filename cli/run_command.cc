#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.h"
#include "gc/config/config.h"
#include "lab/experiments/runner.h"
#include "vm/launcher/launcher.h"
#include "workloads/java_program.h"
#include "workloads/process.h"
#include "workloads/synthetic/programs.h"

namespace cli {
namespace {

namespace fs = std::filesystem;
using workloads::Workload;

/// 0 if none is given.
size_t heap_bytes(const Arguments& arguments) {
  auto heap = arguments.value("heap");
  return heap ? static_cast<size_t>(gc::kMaxHeap.parse(*heap, "--heap")) : 0;
}

/// The heap flags that the options stand for. Paths are absolute, because a user's program runs in its own folder.
Words flags_of(const Arguments& arguments) {
  Words flags;
  if (auto config = arguments.value("config")) {
    gc::load_config(*config, "--config");
    flags.push_back("-XX:GCConfig=" + (gc::names_a_file(*config) ? fs::absolute(*config).string() : *config));
  }
  std::ranges::move(lab::heap_flags(heap_bytes(arguments)), std::back_inserter(flags));
  if (auto file = arguments.value("stats")) flags.push_back("-XX:GCStats=" + fs::absolute(*file).string());
  if (auto file = arguments.value("heap-map")) flags.push_back("-XX:GCHeapMap=" + fs::absolute(*file).string());
  if (auto file = arguments.value("log")) flags.push_back(lab::log_flag("gc*", fs::absolute(*file)) + "::filesize=0");
  return flags;
}

void print_checksum(uint64_t checksum) { fmt::print("checksum {:016x}\n", checksum); }

int out_of_memory(const Workload& workload, size_t heap_bytes, std::string_view config) {
  fmt::print(stderr, "gclab: out of memory: {} does not fit in {} on {}\n", workload.name,
             heap_bytes == 0 ? "this machine" : gc::format_size(heap_bytes), config);
  return workloads::kOutOfMemoryStatus;
}

int run_synthetic(const Workload& workload, int64_t seed, const Words& flags) {
  gc::Settings settings = gc::Settings::from_flags(flags);
  settings.add_provenance("workload", workload.name);
  settings.add_provenance("seed", std::to_string(seed));
  try {
    workloads::SyntheticResult result = workloads::run_collected(workload, seed, settings);
    print_checksum(result.checksum);
    fmt::print(stderr, "{}: {} pauses, {:.1f} ms in all\n", settings.config_name(), result.pauses,
               result.pause_total_ms);
    return 0;
  } catch (const std::bad_alloc&) {
    return out_of_memory(workload, settings.max_heap(), settings.config_name());
  }
}

int run_on_libgc(const Workload& workload, int64_t seed, const Arguments& arguments, const Words& own_flags) {
  if (workload.kind != workloads::Kind::synthetic) {
    throw gc::InputError(fmt::format("--libgc: {} is not a synthetic workload", workload.name));
  }
  if (arguments.has("config") || arguments.has("stats") || arguments.has("malloc") || !own_flags.empty()) {
    throw gc::InputError("--libgc takes --heap and --log, but no config, statistics, heap flags or --malloc");
  }
  try {
    print_checksum(workloads::run_on_libgc(workload, seed, heap_bytes(arguments), arguments.value("log").value_or("")));
    return 0;
  } catch (const std::bad_alloc&) {
    return out_of_memory(workload, heap_bytes(arguments), "libgc");
  }
}

int run_java(const Workload& workload, int64_t seed, Words flags) {
  std::ranges::move(workloads::java_arguments(workload, seed, vm::find_jdk()), std::back_inserter(flags));
  fs::current_path(workload.directory);
  workloads::use_standard_environment();
  return vm::launch(flags);
}

int run(const Arguments& arguments) {
  const Words& own_flags = arguments.heap_flags();
  Workload workload = workloads::load_workload(arguments.operand());
  workload.set_parameters(arguments.values("set"));
  auto given_seed = arguments.value("seed");
  int64_t seed =
      given_seed ? static_cast<int64_t>(workloads::kSeed.parse(*given_seed, "--seed")) : workloads::kDefaultSeed;
  Words flags = flags_of(arguments);
  flags.insert(flags.end(), own_flags.begin(), own_flags.end());

  bool is_synthetic = workload.kind == workloads::Kind::synthetic;
  if (auto file = arguments.value("requests")) {
    if (is_synthetic) throw gc::InputError(fmt::format("--requests: {} serves no requests", workload.name));
    flags.push_back(workloads::requests_flag(fs::absolute(*file)));
  }
  if (arguments.has("libgc")) return run_on_libgc(workload, seed, arguments, own_flags);
  if (!arguments.has("malloc"))
    return is_synthetic ? run_synthetic(workload, seed, flags) : run_java(workload, seed, flags);
  if (!is_synthetic) throw gc::InputError(fmt::format("--malloc: {} is not a synthetic workload", workload.name));
  if (!flags.empty())
    throw gc::InputError("--malloc uses no collector, so it takes no config, heap, log or statistics");
  print_checksum(workloads::run_on_malloc(workload, seed));
  return 0;
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .summary = "Runs one workload on one collector",
      .operand = "WORKLOAD",
      .details = "A WORKLOAD or a CONFIG is a name from gclab list, or a JSON file.",
      .options = {{"config", "CONFIG", "The collector. The default is generational."},
                  {"heap", "SIZE", "A heap of this fixed size, such as 64m."},
                  {"seed", "N", "Seeds the workload's random choices. The default is 1."},
                  {"set", "PARAMETER=VALUE", "Changes a parameter of the workload. It may be repeated.", true},
                  {"stats", "FILE", "Writes the run's statistics, as JSON."},
                  {"log", "FILE", "Writes the collector's log, as -Xlog:gc* does."},
                  {"heap-map", "FILE.json", "Records a map of the heap over time, which gclab teach FILE.json shows."},
                  {"requests", "FILE", "Writes each request's times, as CSV, if the workload serves requests."},
                  {"malloc", nullptr, "Runs a synthetic workload on malloc and free, with no collector."},
                  {"libgc", nullptr, "Runs a synthetic workload on Boehm's collector. It takes --heap and --log."}},
      .takes = Takes::heap_flags,
      .examples = {"binary-trees --config mark-sweep --heap 64m",
                   "lru-cache --set requests=100000 -Xmn8m -Xlog:gc --stats stats.json"},
      .run = run};
}

}  // namespace cli
