#include "lab/runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "lab/files.h"
#include "workloads/java_program.h"
#include "workloads/process.h"
#include "workloads/synthetic/programs.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

Outcome outcome_of(const workloads::ProcessResult& process, bool is_synthetic, const fs::path& errors) {
  if (process.timed_out) return Outcome::timeout;
  if (process.status == 0) return Outcome::ok;
  bool out_of_memory = is_synthetic ? process.status == workloads::kOutOfMemoryStatus
                                    : !process.signalled() && file_mentions(errors, "java.lang.OutOfMemoryError");
  return out_of_memory ? Outcome::out_of_memory : Outcome::crash;
}

void add_statistics(const Statistics& statistics, Measurement& measured) {
  const std::vector<double>& pauses = statistics.pauses_ms;
  measured.pauses = pauses.size();
  measured.pause_total_ms = std::accumulate(pauses.begin(), pauses.end(), 0.0);
  measured.pause_max_ms = pauses.empty() ? 0 : std::ranges::max(pauses);
  measured.allocated_bytes = statistics.allocated_bytes;
  measured.surviving_bytes = statistics.surviving_bytes;
  measured.metadata_bytes = statistics.metadata_bytes;
}

}  // namespace

std::vector<std::string> heap_flags(const std::string& config, size_t heap_bytes) {
  std::string flag = "-XX:GCConfig=" + config;
  if (heap_bytes == 0) return {flag};
  return {flag, "-Xms" + gc::format_size(heap_bytes), "-Xmx" + gc::format_size(heap_bytes)};
}

std::string log_flag(std::string_view tags, const fs::path& file) {
  return fmt::format(R"(-Xlog:{}:file="{}")", tags, file.string());
}

Runner::Runner(const workloads::Workload& workload, int64_t seed, const Tools& tools)
    : is_synthetic_(workload.kind == workloads::Kind::synthetic), directory_(workload.directory) {
  if (!is_synthetic_) {
    before_flags_ = {tools.gclab, "java"};
    after_flags_ = workloads::java_arguments(workload, seed, tools.find_jdk());
    return;
  }
  before_flags_ = {tools.gclab, "run", workload.program};
  after_flags_ = {fmt::format("--seed={}", seed)};
  for (const auto& [name, value] : workload.parameters) after_flags_.push_back(fmt::format("--set={}={}", name, value));
}

Measurement Runner::run(std::vector<std::string> flags, double timeout_seconds, const fs::path& folder) const {
  fs::create_directories(folder);
  fs::remove(folder / kStatisticsFile);
  flags.push_back("-XX:GCStats=" + (folder / kStatisticsFile).string());
  flags.push_back(log_flag("gc", folder / kLogFile));
  if (!is_synthetic_) flags.push_back(workloads::requests_flag(folder / kRequestsFile));
  workloads::Command command{before_flags_, folder / kOutputFile, folder / kErrorsFile, directory_, timeout_seconds};
  command.words.insert(command.words.end(), flags.begin(), flags.end());
  command.words.insert(command.words.end(), after_flags_.begin(), after_flags_.end());
  nlohmann::json record = {{"directory", directory_.string()}, {"words", command.words}};
  write_file(folder / kCommandFile, record.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");

  workloads::ProcessResult process = workloads::run_process(command);
  Measurement measured{.outcome = outcome_of(process, is_synthetic_, command.errors),
                       .exit_status = process.status,
                       .wall_ms = process.wall_ms,
                       .cpu_ms = process.cpu_ms,
                       .peak_resident_bytes = static_cast<double>(process.peak_resident_bytes),
                       .output_digest = digest(command.output)};
  if (auto statistics = read_statistics(folder / kStatisticsFile)) {
    add_statistics(*statistics, measured);
  } else if (measured.outcome == Outcome::ok) {
    measured.outcome = Outcome::crash;
  }
  return measured;
}

}  // namespace lab
