#include "lab/report/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace lab {
namespace {

constexpr double kGigabyte = 1 << 30;

/// Numbers names in the order in which they are first seen.
class Order {
 public:
  size_t operator()(const std::string& name) { return numbers_.try_emplace(name, numbers_.size()).first->second; }

 private:
  std::map<std::string, size_t> numbers_;
};

Estimate over_runs(const Summary& summary, auto figure) {
  std::vector<double> values;
  values.reserve(summary.completed.size());
  for (const Run* run : summary.completed) values.push_back(std::invoke(figure, run->measured));
  return estimate(values);
}

/// Bytes are counted for the whole process, and so the pauses of start-up count too.
double pause_per_gb(const Measurement& run, double bytes) {
  return bytes > 0 ? (run.pause_total_ms + std::fmax(run.startup_pause_ms, 0)) * kGigabyte / bytes : kNotMeasured;
}

void add_means(Summary& summary) {
  auto mean = [&](auto figure) { return over_runs(summary, figure); };
  summary.wall_ms = mean(&Measurement::wall_ms);
  summary.cpu_ms = mean(&Measurement::cpu_ms);
  summary.pause_total_ms = mean(&Measurement::pause_total_ms);
  summary.pause_max_ms = mean(&Measurement::pause_max_ms);
  summary.throughput = mean(&Measurement::throughput);
  summary.collector_cpu_ms = mean(&Measurement::collector_cpu_ms);
  summary.pause_ms_per_gb_allocated = mean([](const auto& run) { return pause_per_gb(run, run.allocated_bytes); });
  summary.pause_ms_per_gb_surviving = mean([](const auto& run) { return pause_per_gb(run, run.surviving_bytes); });
  summary.startup_ms = mean(&Measurement::startup_ms);
  summary.startup_pause_ms = mean(&Measurement::startup_pause_ms);
  summary.metadata_mb = mean(&Measurement::metadata_bytes) * (1 / kMegabyte);
  summary.peak_resident_mb = mean(&Measurement::peak_resident_bytes) * (1 / kMegabyte);
  summary.peak_holes_percent = mean(&Measurement::peak_hole_bytes) * (100.0 / summary.conditions.heap_bytes);
}

void add_distributions(Summary& summary) {
  std::vector<double> pauses;
  RequestTimes requests;
  for (const Run* run : summary.completed) {
    auto recording = recording_of(*run);
    summary.has_recordings = recording.has_value();
    if (!recording) return;
    std::ranges::copy(recording->pause_lengths(), std::back_inserter(pauses));
    read_requests(run->place / kRequestsFile, requests);
  }
  summary.pauses = distribution(std::move(pauses));
  summary.service = distribution(std::move(requests.service_ms));
  summary.latency = distribution(std::move(requests.latency_ms));
}

/// No run can take less than the program alone would, so the least cost outside collection, of any config in any heap,
/// is at least that. A cost over it is a lower bound of the overhead (Cai et al., ISPASS 2022).
void add_overheads(std::vector<Group>& groups, Measure total, Measure visible, Measure overhead) {
  std::map<std::pair<std::string, std::string>, std::vector<Summary*>> peers;
  for (Group& group : groups) {
    for (Summary& summary : group.summaries) {
      if (!summary.conditions.runtime.empty()) peers[{group.workload, summary.conditions.runtime}].push_back(&summary);
    }
  }
  for (const auto& [key, summaries] : peers) {
    double least = kNotMeasured;
    for (const Summary* each : summaries) least = std::fmin(least, (each->*total).mean - (each->*visible).mean);
    if (!(least > 0)) continue;
    for (Summary* each : summaries) each->*overhead = each->*total * (1 / least);
  }
}

bool all_ended_well(const Summary& summary) { return !summary.completed.empty() && summary.failures_text().empty(); }

/// A round has every workload once, so each round gives one geometric mean, and the rounds an interval.
Estimate mean_of_rounds(const std::vector<const Summary*>& summaries, double Measurement::* figure) {
  size_t rounds = SIZE_MAX;
  for (const Summary* summary : summaries) rounds = std::min(rounds, summary->completed.size());
  std::vector<double> means(rounds);
  std::vector<double> values(summaries.size());
  for (size_t round = 0; round < rounds; round++) {
    for (size_t i = 0; i < values.size(); i++) values[i] = summaries[i]->completed[round]->measured.*figure;
    means[round] = geometric_mean(values);
  }
  return estimate(means);
}

Summary mean_across(const std::vector<const Summary*>& summaries) {
  Summary mean{.conditions = summaries[0]->conditions,
               .wall_ms = mean_of_rounds(summaries, &Measurement::wall_ms),
               .cpu_ms = mean_of_rounds(summaries, &Measurement::cpu_ms)};
  for (auto [total, overhead] :
       {std::pair{&Summary::wall_ms, &Summary::overhead_wall}, std::pair{&Summary::cpu_ms, &Summary::overhead_cpu}}) {
    std::vector<double> scales;
    scales.reserve(summaries.size());
    for (const Summary* each : summaries) scales.push_back((each->*overhead).mean / (each->*total).mean);
    mean.*overhead = mean.*total * geometric_mean(scales);
  }
  return mean;
}

Overall overall_of(const std::vector<const Group*>& groups) {
  Overall overall{.means = {.workload = "", .heap = groups[0]->heap, .summaries = {}}, .counted = {}, .left_out = {}};
  std::set<std::string> compared;
  std::set<std::string> all;
  for (const Group* group : groups) {
    for (const Summary& summary : group->summaries) {
      all.insert(summary.conditions.label());
      if (all_ended_well(summary)) compared.insert(summary.conditions.label());
    }
  }
  std::ranges::set_difference(all, compared, std::back_inserter(overall.left_out));
  Order order;
  std::map<size_t, std::vector<const Summary*>> by_config;
  for (const Group* group : groups) {
    bool counts =
        !compared.empty() && std::cmp_equal(std::ranges::count_if(group->summaries, all_ended_well), compared.size());
    (counts ? overall.counted : overall.left_out).push_back(group->workload);
    for (const Summary& summary : group->summaries) {
      if (counts && all_ended_well(summary)) by_config[order(summary.conditions.label())].push_back(&summary);
    }
  }
  if (overall.counted.size() < 2) return overall;
  for (const auto& [config, summaries] : by_config) overall.means.summaries.push_back(mean_across(summaries));
  return overall;
}

std::string outcomes_from(const Summary& summary, Outcome first) {
  std::vector<std::string> parts;
  for (auto i = static_cast<size_t>(first); i < kOutcomeNames.size(); i++) {
    if (summary.outcomes[i] > 0) parts.push_back(fmt::format("{} {}", summary.outcomes[i], kOutcomeNames[i]));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

std::string Summary::outcomes_text() const { return outcomes_from(*this, Outcome::ok); }
std::string Summary::failures_text() const { return outcomes_from(*this, Outcome::out_of_memory); }

std::string Group::title() const {
  auto bytes = [](const Summary& summary) { return summary.conditions.heap_bytes; };
  if (std::cmp_less(std::ranges::count(summaries, bytes(summaries[0]), bytes), summaries.size())) {
    return heap == "own" ? workload : fmt::format("{} in {}", workload, heap);
  }
  std::string size = fmt::format("{:.1f}", bytes(summaries[0]) / kMegabyte);
  if (size.ends_with(".0")) size.resize(size.size() - 2);
  return fmt::format("{} in {} MB{}", workload, size, heap.ends_with('x') ? " (" + heap + ")" : "");
}

const Summary* Group::best(Measure measure) const {
  const Summary* best = nullptr;
  for (const Summary& each : summaries) {
    double mean = (each.*measure).mean;
    if (mean > 0 && (best == nullptr || mean < (best->*measure).mean)) best = &each;
  }
  return best;
}

std::optional<Recording> recording_of(const Run& run) {
  if (run.recording) return *run.recording;
  auto recording = read_run(run.place);
  if (!recording && run.measured.pauses == 0) return Recording{.wall_ms = run.measured.wall_ms};
  return recording;
}

std::vector<Group> summarise(std::span<const Run> runs) {
  std::array<Order, 4> orders;
  std::map<std::array<size_t, 4>, Summary> summaries;
  for (const Run& run : runs) {
    const Conditions& conditions = run.conditions;
    Summary& summary = summaries[{orders[0](conditions.workload), orders[1](conditions.heap),
                                  orders[2](conditions.config), orders[3](conditions.source)}];
    summary.conditions = conditions;
    summary.outcomes[static_cast<size_t>(run.measured.outcome)]++;
    if (run.measured.outcome == Outcome::ok) summary.completed.push_back(&run);
  }
  std::vector<Group> groups;
  for (auto& [key, summary] : summaries) {
    std::ranges::sort(summary.completed, {}, &Run::number);
    add_means(summary);
    add_distributions(summary);
    const Conditions& conditions = summary.conditions;
    if (groups.empty() || groups.back().workload != conditions.workload || groups.back().heap != conditions.heap) {
      groups.push_back({conditions.workload, conditions.heap, {}});
    }
    groups.back().summaries.push_back(std::move(summary));
  }
  add_overheads(groups, &Summary::wall_ms, &Summary::pause_total_ms, &Summary::overhead_wall);
  add_overheads(groups, &Summary::cpu_ms, &Summary::collector_cpu_ms, &Summary::overhead_cpu);
  return groups;
}

std::vector<Overall> across_workloads(std::span<const Group> groups) {
  Order order;
  std::map<size_t, std::vector<const Group*>> by_heap;
  for (const Group& group : groups) by_heap[order(group.heap)].push_back(&group);
  std::vector<Overall> overalls;
  for (const auto& [heap, in_heap] : by_heap) {
    if (in_heap.size() > 1 && !in_heap[0]->summaries[0].conditions.runtime.empty())
      overalls.push_back(overall_of(in_heap));
  }
  return overalls;
}

std::vector<Change> changes_in(std::span<const Group> groups) {
  std::vector<Change> changes;
  for (const Group& group : groups) {
    const Summary* before = nullptr;
    for (const Summary& summary : group.summaries) {
      if (before != nullptr && before->conditions.config == summary.conditions.config) {
        changes.push_back({&group, before, &summary});
      } else {
        before = &summary;
      }
    }
  }
  return changes;
}

}  // namespace lab
