#include "lab/experiments/sampler.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <fstream>
#include <iterator>
#include <sstream>

namespace lab {
namespace {

namespace fs = std::filesystem;

/// A run is starved if others kept it waiting for this share of its time, and for longer than /proc/stat can be off.
constexpr double kStarvedShare = 0.1;
constexpr double kLeastStarvedMs = 20;
/// A sampler that is this late was frozen, with the whole container or machine.
constexpr double kAbsenceMs = 1000;
/// Threads are read again after this many times as long as reading them took.
constexpr double kRestFactor = 100;
/// Samples thin out to this many in the time since the start, which bounds their memory.
constexpr double kMostSamples = 20000;

/// How the names of HotSpot's threads begin, from JDK 9 to 25. Linux keeps 15 characters.
constexpr auto kConcurrentThreads = std::to_array<std::string_view>(
    {"G1 ", "CMS ", "Shenandoah ", "ZWorker", "ZDriver", "ZDirector", "ZStat", "ZUncommitter", "ZUnmapper", "XWorker",
     "XDriver", "XDirector", "XStat", "XUncommitter", "XUnmapper", "StringDedup", "StrDedup"});
constexpr auto kPauseThreads = std::to_array<std::string_view>({"VM Thread", "GC Thread#", "RuntimeWorker#"});

double clock_ms(clockid_t clock) {
  timespec time{};
  return clock_gettime(clock, &time) == 0 ? time.tv_sec * 1e3 + time.tv_nsec / 1e6 : kNotMeasured;
}

double ticks_to_ms(double ticks) { return ticks * 1000 / sysconf(_SC_CLK_TCK); }

/// What follows `key` on its line of a thread's status.
std::string status_field(const std::string& status, std::string_view key) {
  size_t at = status.find(key);
  if (at == std::string::npos) return "";
  at += key.size();
  return status.substr(at, status.find('\n', at) - at);
}

}  // namespace

void Sampler::Series::add(double time, double value) {
  // The last sample may have been taken just after the end.
  while (!points.empty() && points.back().first >= time) points.pop_back();
  if (!std::isnan(value)) points.emplace_back(time, value);
}

double Sampler::Series::at(double time) const {
  if (points.empty()) return kNotMeasured;
  auto next = std::ranges::upper_bound(points, time, {}, &std::pair<double, double>::first);
  if (next == points.begin()) return next->second;
  auto [last_time, last_value] = next[-1];
  if (next == points.end()) return last_value;
  return std::lerp(last_value, next->second, (time - last_time) / (next->first - last_time));
}

double Sampler::Series::peak(double from, double to) const {
  double most = std::max(at(from), at(to));
  for (auto [time, value] : points) {
    if (time > from && time < to) most = std::max(most, value);
  }
  return most;
}

Sampler::Sampler() {
  sched_getaffinity(0, sizeof cpus_, &cpus_);
  double now = workloads::monotonic_ms();
  for (Series* series : {&cpu_ms_, &absent_ms_, &switches_, &concurrent_ms_, &pause_ms_}) series->add(now, 0);
  if (fs::exists("/proc/self/schedstat")) wait_ms_.add(now, 0);
  sample_machine(now);
  next_ms_ = now;
}

void Sampler::sample(int process, bool is_urgent) {
  double now = workloads::monotonic_ms();
  if (now < next_ms_ && !is_urgent) return;
  if (now - next_ms_ > kAbsenceMs) {
    double before = absent_ms_.at(now);
    absent_ms_.add(next_ms_, before);
    absent_ms_.add(now, before + now - next_ms_);
  }
  next_ms_ = now + (now - absent_ms_.points[0].first) / kMostSamples;
  sample_process(process, now);
  if (now < next_threads_ms_ && !is_urgent) return;
  double began = clock_ms(CLOCK_THREAD_CPUTIME_ID);
  sample_machine(now);
  sample_threads(process, now);
  next_threads_ms_ = now + kRestFactor * (clock_ms(CLOCK_THREAD_CPUTIME_ID) - began);
}

void Sampler::finish(const workloads::ProcessResult& process) {
  double end = process.started_ms + process.wall_ms;
  cpu_ms_.add(end, process.cpu_ms);
  switches_.add(end, static_cast<double>(process.involuntary_switches));
  sample_machine(end);
}

void Sampler::sample_process(int process, double now) {
  // Fields of proc(5), counted from the one after the name.
  constexpr size_t kChildrenUser = 13, kChildrenSystem = 14, kResidentPages = 21;
  std::string stat = workloads::read_text(fmt::format("/proc/{}/stat", process));
  std::istringstream rest(stat.substr(stat.rfind(')') + 1));
  std::vector<std::string> fields(std::istream_iterator<std::string>(rest), {});
  clockid_t clock = 0;
  if (fields.size() <= kResidentPages || clock_getcpuclockid(process, &clock) != 0) return;
  cpu_ms_.add(now,
              clock_ms(clock) + ticks_to_ms(std::stod(fields[kChildrenUser]) + std::stod(fields[kChildrenSystem])));
  if (double pages = std::stod(fields[kResidentPages]); pages > 0) resident_bytes_.add(now, pages * getpagesize());
}

void Sampler::sample_threads(int process, double now) {
  std::error_code has_ended;
  for (fs::directory_iterator task(fmt::format("/proc/{}/task", process), has_ended); task != fs::directory_iterator();
       task.increment(has_ended)) {
    int64_t cpu_ns = 0;
    int64_t wait_ns = 0;
    if (!(std::ifstream(task->path() / "schedstat") >> cpu_ns >> wait_ns)) continue;
    Thread& thread = threads_[task->path().filename()];
    if (cpu_ns / 1e6 == thread.cpu_ms && wait_ns / 1e6 == thread.wait_ms) continue;
    std::string status = workloads::read_text(task->path() / "status");
    if (status.empty()) continue;
    thread = {cpu_ns / 1e6, wait_ns / 1e6,
              std::strtod(status_field(status, "nonvoluntary_ctxt_switches:").c_str(), nullptr),
              status_field(status, "Name:\t")};
  }
  auto total = [&](double Thread::* figure, std::span<const std::string_view> names = {}) {
    double sum = 0;
    for (const auto& [number, thread] : threads_) {
      auto is_named = [&](std::string_view name) { return thread.name.starts_with(name); };
      if (names.empty() || std::ranges::any_of(names, is_named)) sum += thread.*figure;
    }
    return sum;
  };
  if (!wait_ms_.points.empty()) wait_ms_.add(now, total(&Thread::wait_ms));
  switches_.add(now, total(&Thread::switches));
  concurrent_ms_.add(now, total(&Thread::cpu_ms, kConcurrentThreads));
  pause_ms_.add(now, total(&Thread::cpu_ms, kPauseThreads));
}

/// What is neither idle, stolen nor the run's own is others'. Idle time is exact, where busy time is counted in ticks.
void Sampler::sample_machine(double now) {
  double busy = 0;
  double steal = 0;
  std::ifstream in("/proc/stat");
  for (std::string line; std::getline(in, line) && line.starts_with("cpu");) {
    std::istringstream fields(line.substr(line.find(' ')));
    std::vector<double> ticks(std::istream_iterator<double>(fields), {});
    constexpr size_t kIdle = 3, kWaitingForDisk = 4, kSteal = 7;
    if (line[3] == ' ' || ticks.size() <= kSteal || !CPU_ISSET(std::stoul(line.substr(3)), &cpus_)) continue;
    busy += now - ticks_to_ms(ticks[kIdle] + ticks[kWaitingForDisk] + ticks[kSteal]);
    steal += ticks_to_ms(ticks[kSteal]);
  }
  others_ms_.add(now, busy - cpu_ms_.at(now));
  steal_ms_.add(now, steal);
}

void Sampler::measure(double from_ms, double to_ms, Measurement& measured) const {
  double wall_ms = to_ms - from_ms;
  double others_ms = std::max(others_ms_.between(from_ms, to_ms), 0.0);
  measured.cpu_ms = std::max(cpu_ms_.between(from_ms, to_ms), 0.0);
  measured.peak_resident_bytes = resident_bytes_.peak(from_ms, to_ms);
  measured.load = others_ms / wall_ms;
  measured.steal_ms = std::max(steal_ms_.between(from_ms, to_ms), 0.0);
  measured.involuntary_switches = std::max(switches_.between(from_ms, to_ms), 0.0);
  measured.cpu_wait_ms = std::max(wait_ms_.between(from_ms, to_ms), 0.0);

  // Its threads cannot have waited for others for longer than those ran. The rest is waiting for each other.
  double own_share = measured.cpu_ms / std::max(measured.cpu_ms + others_ms, 1.0);
  double lost_ms = std::min(std::fmax(measured.cpu_wait_ms, 0), others_ms) + own_share * measured.steal_ms +
                   absent_ms_.between(from_ms, to_ms);
  measured.starved = lost_ms > std::max(kLeastStarvedMs, kStarvedShare * std::max(wall_ms, measured.cpu_ms));
}

}  // namespace lab
