#include "lab/experiments/runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "gc/config/config.h"
#include "gc/config/settings.h"
#include "lab/files.h"
#include "workloads/java_program.h"
#include "workloads/process.h"
#include "workloads/synthetic/programs.h"

namespace lab {
namespace {

namespace fs = std::filesystem;
using Kind = Contender::Kind;
using Words = std::vector<std::string>;

constexpr const char* kConfigFile = "config.json";

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

Outcome outcome_of(const workloads::ProcessResult& process, bool is_synthetic, const fs::path& errors) {
  if (process.timed_out) return Outcome::timeout;
  if (process.status == 0) return Outcome::ok;
  if (is_synthetic) return process.status == workloads::kOutOfMemoryStatus ? Outcome::out_of_memory : Outcome::crash;
  // HotSpot refuses to start in a heap of under 2 MB, and gives up in one that its own start-up fills.
  for (const char* words : {"java.lang.OutOfMemoryError", "Too small maximum heap", "GC triggered before VM init"}) {
    if (!process.signalled() && text_after(errors, words)) return Outcome::out_of_memory;
  }
  return Outcome::crash;
}

/// Adds what the collector recorded, and sets start-up apart. A run that ended well but left no record has crashed.
void add_recording(Measurement& measured, const Contender& contender, double started_ms, const fs::path& folder) {
  std::optional<Recording> recording;
  try {
    if (contender.kind != Kind::gclab || fs::exists(folder / kStatisticsFile)) recording = read_run(folder);
  } catch (const gc::InputError&) {
    recording.reset();
  }
  if (contender.kind == Kind::jemalloc) recording = Recording{.pause_cpu_ms = 0};
  if (!recording) {
    if (measured.outcome == Outcome::ok) measured.outcome = Outcome::crash;
    return;
  }
  measured.add(*recording);
  if (std::isnan(recording->startup_pause_ms)) return;
  measured.startup_ms = measured_from_ms(folder) - started_ms;
  measured.wall_ms -= measured.startup_ms;
}

void require_room(const fs::path& folder) {
  if (!workloads::is_nearly_full(folder) && !text_after(folder / kErrorsFile, std::strerror(ENOSPC)) &&
      !text_after(folder / kErrorsFile, std::strerror(EDQUOT))) {
    return;
  }
  throw gc::InputError(
      fmt::format("the disk was full during {}; make room, and give the same command to go on", folder.string()));
}

}  // namespace

Words heap_flags(size_t bytes) {
  if (bytes == 0) return {};
  return {"-Xms" + gc::format_size(bytes), "-Xmx" + gc::format_size(bytes)};
}

std::string log_flag(std::string_view tags, const fs::path& file) {
  return fmt::format(R"(-Xlog:{}:file="{}")", tags, file.string());
}

size_t own_heap_bytes(const Contender& contender) {
  const gc::Config& config = contender.config;
  if (config.max_heap != 0) return config.max_heap;
  static const size_t kDefault = gc::Settings::from_flags({}).max_heap();
  return std::max(config.initial_heap, kDefault);
}

Runner::Runner(const workloads::Workload& workload, int64_t seed, const Tools& tools)
    : tools_(tools), is_synthetic_(workload.kind == workloads::Kind::synthetic), directory_(workload.directory) {
  if (!is_synthetic_) {
    program_ = workloads::java_arguments(workload, seed, tools.find_jdk());
    return;
  }
  program_ = {workload.program, fmt::format("--seed={}", seed)};
  for (const auto& [name, value] : workload.parameters) program_.push_back(fmt::format("--set={}={}", name, value));
}

Words Runner::words(const Contender& contender, size_t heap_bytes, const fs::path& folder) const {
  Words words = {tools_.gclab, is_synthetic_ ? "run" : "java"};
  switch (contender.kind) {
    case Kind::gclab:
      append(words,
             {"-XX:GCConfig=" + (folder / kConfigFile).string(), "-XX:GCStats=" + (folder / kStatisticsFile).string(),
              log_flag("gc", folder / kLogFile) + "::filecount=0"});
      append(words, heap_flags(heap_bytes));
      break;
    case Kind::hotspot:
      // Standard output is compared, so nothing of the VM's own may go there.
      words = {jdk_of(contender, tools_) / "bin/java", "-XX:+DisplayVMOutputToStderr", "-Xlog:disable",
               "-Xlog:all=warning:stderr",
               log_flag("gc*,safepoint", folder / kLogFile) + ":timenanos,uptimenanos,level,tags:filecount=0"};
      append(words, contender.flags);
      append(words, heap_flags(heap_bytes));
      break;
    case Kind::libgc:
      append(words, {"--libgc", "--log=" + (folder / kLogFile).string()});
      if (heap_bytes != 0) words.push_back("--heap=" + gc::format_size(heap_bytes));
      break;
    case Kind::jemalloc:
      words.emplace_back("--malloc");
  }
  if (!is_synthetic_) words.push_back(workloads::requests_flag(folder / kRequestsFile));
  append(words, program_);
  return words;
}

Measurement Runner::run(const Contender& contender, size_t heap_bytes, double timeout_seconds,
                        const fs::path& folder) const {
  fs::create_directories(folder);
  for (const char* file : {kStatisticsFile, kLogFile, kRequestsFile}) fs::remove(folder / file);
  // A copy, so that editing a config while the experiment runs changes nothing.
  if (contender.kind == Kind::gclab) write_file(folder / kConfigFile, gc::write_config(contender.config) + "\n");
  workloads::Command command{words(contender, heap_bytes, folder), folder / kOutputFile, folder / kErrorsFile,
                             directory_, timeout_seconds};
  nlohmann::json record = {{"directory", directory_.string()}, {"words", command.words}};
  write_file(folder / kCommandFile, record.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");

  workloads::ProcessResult process = workloads::run_process(command);
  require_room(folder);
  Measurement measured{.outcome = outcome_of(process, is_synthetic_, command.errors),
                       .exit_status = static_cast<double>(process.status),
                       .wall_ms = process.wall_ms,
                       .cpu_ms = process.cpu_ms,
                       .peak_resident_bytes = static_cast<double>(process.peak_resident_bytes),
                       .output_digest = digest_of_file(command.output)};
  add_recording(measured, contender, process.started_ms, folder);
  return measured;
}

}  // namespace lab
