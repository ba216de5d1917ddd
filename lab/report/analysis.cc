#include "lab/report/analysis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gc/config/names.h"

namespace lab {
namespace {

Entry entry_of(const Summary& summary) {
  Entry entry{summary.conditions.label(), {&summary}, !summary.completed.empty() && summary.failed.empty()};
  for (size_t i = 0; i < summary.completed.size(); i++) {
    const Measurement& run = summary.completed[i]->measured;
    auto add = [&](const Metric& metric, double value) {
      entry.series[metric.index].add(summary.completed[i]->number, value);
    };
    // A run that died early would seem the fastest.
    if (run.outcome_is_known) {
      add(kWallTime, run.wall_ms);
      add(kCpuTime, run.cpu_ms);
    }
    // And one whose log lacks some of its pauses would seem to pause least.
    if (const auto& recording = summary.completed[i]->recording; !recording || recording->caveats.empty()) {
      add(kLongestPause, run.pause_max_ms);
      add(kTotalPause, run.pause_total_ms);
    }
    add(kLatency, summary.latency_p99_ms[i]);
    add(kMemory, run.peak_resident_bytes);
  }
  entry.pooled_latency.add(1, summary.latency.p99);
  return entry;
}

Scope scope_of(const Group& group) {
  Scope scope{group.workload, group.heap, group.title(), {&group}};
  for (const Summary& summary : group.summaries) scope.entries.push_back(entry_of(summary));
  scope.counted.fill(scope.groups);
  return scope;
}

/// One config in each part of a mean. It is null where the config was not run.
using Line = std::vector<const Entry*>;

bool is_complete(const Entry* entry) { return entry != nullptr && entry->is_complete; }

/// The parts that all of the configs completed.
std::vector<size_t> common_parts(std::span<const Line* const> lines, size_t parts) {
  std::vector<size_t> common;
  for (size_t part = 0; part < parts; part++) {
    if (std::ranges::all_of(lines, [&](const Line* line) { return is_complete((*line)[part]); }))
      common.push_back(part);
  }
  return common;
}

/// The configs that a mean compares. One that failed somewhere costs it that part. But so that a config that completes
/// little cannot empty the mean, those are left out, worst first, until two parts and half of the usable ones remain.
std::vector<const Line*> compared_lines(const std::vector<Line>& lines, size_t parts) {
  std::vector<const Line*> compared;
  std::set<size_t> usable;
  for (const Line& line : lines) {
    std::vector<size_t> own = common_parts(std::array{&line}, parts);
    if (!own.empty()) compared.push_back(&line);
    usable.insert(own.begin(), own.end());
  }
  std::ranges::sort(compared, {},
                    [](auto* line) { return std::pair(-std::ranges::count_if(*line, is_complete), line); });
  const size_t fewest_configs = std::clamp<size_t>(compared.size(), 1, 2);
  const size_t fewest_parts = std::max<size_t>(2, (usable.size() + 1) / 2);
  while (!compared.empty() && common_parts(compared, parts).size() < fewest_parts) compared.pop_back();
  return compared.size() < fewest_configs ? std::vector<const Line*>() : compared;
}

/// Those of the parts where some config has ratios in the metric, or all if there is none.
std::vector<size_t> parts_with(const Metric& metric, std::span<const Line* const> lines,
                               const std::vector<size_t>& parts) {
  std::vector<size_t> with;
  std::ranges::copy_if(parts, std::back_inserter(with), [&](size_t part) {
    return std::ranges::any_of(lines, [&](const Line* line) { return (*line)[part]->has_ratios(metric); });
  });
  return with.empty() ? parts : with;
}

/// Each workload weighs the same, however many heaps, seeds and parameters it was run with.
Series mean_of(const Line& line, std::span<const size_t> parts, auto series_of) {
  std::map<std::string, std::vector<const Series*>> by_workload;
  for (size_t part : parts) by_workload[line[part]->conditions().base_workload()].push_back(series_of(*line[part]));
  std::vector<Series> means;
  std::vector<const Series*> pointers;
  means.reserve(by_workload.size());
  pointers.reserve(by_workload.size());
  for (const auto& [workload, series] : by_workload) pointers.push_back(&means.emplace_back(Series::across(series)));
  return Series::across(pointers);
}

std::string title_of_mean(const Scope& scope) {
  std::set<std::string> workloads;
  std::set<std::string> variants;
  std::set<std::string> heaps;
  for (const Group* group : scope.groups) {
    workloads.insert(group->summaries[0].conditions.base_workload());
    variants.insert(group->workload);
    heaps.insert(group->heap);
  }
  std::string what = workloads.size() == 1 ? *workloads.begin() : fmt::format("{} workloads", workloads.size());
  if (variants.size() > workloads.size()) what = fmt::format("{} variants of {}", variants.size(), what);
  if (heaps.size() > 1) return fmt::format("{} in {} heaps", what, heaps.size());
  return *heaps.begin() == "own" ? what : fmt::format("{} in {}", what, *heaps.begin());
}

/// Rounds are shared only within one experiment.
RatioTest test_of(const Entry& config, const Entry& baseline, const Metric& metric) {
  return {config.series[metric.index], baseline.series[metric.index],
          config.conditions().source == baseline.conditions().source, metric.resolution};
}

/// Of a config in several folders, its name alone means the first.
std::string label_named(std::span<const Group> groups, const std::vector<std::string>& labels,
                        const std::string& name) {
  if (const std::string* label = gc::find_named(labels, name)) return *label;
  for (const Group& group : groups) {
    auto config = [](const Summary& summary) -> const std::string& { return summary.conditions.config; };
    if (const Summary* summary = gc::find_named(group.summaries, name, config)) return summary->conditions.label();
  }
  throw gc::InputError("--baseline: " + gc::unknown_choice("config", name, labels));
}

}  // namespace

double Entry::value(const Metric& metric) const {
  return (metric == kLatency && pooled_latency.has_ratios() ? pooled_latency : series[metric.index]).mean() *
         metric.scale;
}

bool Scope::serves_requests() const {
  return counted[kLatency.index].size() == groups.size() &&
         std::ranges::any_of(entries, [](const Entry& entry) { return entry.has_ratios(kLatency); });
}

const Entry* Scope::find(std::string_view label) const {
  auto found = std::ranges::find(entries, label, &Entry::label);
  return found == entries.end() ? nullptr : &*found;
}

Analysis::Analysis(const Results& results, const std::string& baseline)
    : results_(results), groups_(summarise(results.runs)) {
  std::set<std::string> seen;
  for (const Group& group : groups_) {
    for (const Summary& summary : group.summaries) {
      if (seen.insert(summary.conditions.label()).second) labels_.push_back(summary.conditions.label());
    }
  }
  if (!baseline.empty()) baseline_ = label_named(groups_, labels_, baseline);
  starved_runs_ = std::ranges::count_if(results.runs, [](const Run& run) { return run.measured.starved; });
  add_scopes();
  std::ranges::copy_if(kMetrics, std::back_inserter(metrics_), [&](const Metric& metric) {
    return std::ranges::any_of(scopes_, [&](const Scope& scope) {
      return std::ranges::any_of(scope.entries, [&](const Entry& entry) {
        return entry.has_ratios(metric) || entry.series[metric.index].has_zero();
      });
    });
  });
  add_changes();
  correct();
}

void Analysis::add_scopes() {
  std::vector<std::pair<std::string, std::vector<size_t>>> by_heap;
  std::vector<size_t> all;
  for (const Group& group : groups_) {
    scopes_.push_back(scope_of(group));
    // Lone files were not run to be compared, so their workloads make no suite.
    if (group.summaries[0].conditions.runtime.empty()) continue;
    auto heap = std::ranges::find(by_heap, group.heap, [](const auto& each) { return each.first; });
    (heap == by_heap.end() ? by_heap.emplace_back(group.heap, std::vector<size_t>()) : *heap)
        .second.push_back(scopes_.size() - 1);
    all.push_back(scopes_.size() - 1);
  }
  for (const auto& [heap, parts] : by_heap) add_mean(parts, heap);
  if (by_heap.size() > 1) add_mean(all, kAll);

  headline_ = &*std::ranges::max_element(scopes_, {}, [](const Scope& scope) {
    return std::tuple(scope.heap == kAll, scope.groups.size(),
                      std::ranges::count(scope.entries, true, &Entry::is_complete));
  });
}

/// `parts` index the scopes of groups.
void Analysis::add_mean(std::span<const size_t> parts, const std::string& heap) {
  std::map<std::string, Line> by_label;
  for (size_t part = 0; part < parts.size(); part++) {
    for (const Entry& entry : scopes_[parts[part]].entries) {
      by_label.try_emplace(entry.label, parts.size()).first->second[part] = &entry;
    }
  }
  Scope mean{.workload = kAll, .heap = heap, .title = ""};
  std::vector<Line> lines;
  for (const std::string& label : labels_) {
    if (!by_label.contains(label)) continue;
    lines.push_back(std::move(by_label[label]));
    mean.entries.push_back({label});
  }
  const std::vector<const Line*> compared = compared_lines(lines, parts.size());
  if (compared.empty()) return;

  const std::vector<size_t> common = common_parts(compared, parts.size());
  for (size_t part = 0; part < parts.size(); part++) {
    (std::ranges::binary_search(common, part) ? mean.groups : mean.left_out).push_back(&groups_[parts[part]]);
  }
  for (const Line* line : compared) mean.entries[line - lines.data()].is_complete = true;
  for (size_t i = 0; i < lines.size(); i++) {
    for (size_t part = 0; part < parts.size(); part++) {
      bool counts = !mean.entries[i].is_complete || std::ranges::binary_search(common, part);
      if (counts && lines[i][part] != nullptr) mean.entries[i].summaries.push_back(lines[i][part]->summaries[0]);
    }
  }
  for (const Metric& metric : kMetrics) {
    const std::vector<size_t> counted = parts_with(metric, compared, common);
    for (size_t part : counted) mean.counted[metric.index].push_back(&groups_[parts[part]]);
    for (const Line* line : compared) {
      Entry& entry = mean.entries[line - lines.data()];
      entry.series[metric.index] =
          mean_of(*line, counted, [&](const Entry& each) { return &each.series[metric.index]; });
      if (metric == kLatency)
        entry.pooled_latency = mean_of(*line, counted, [](auto& each) { return &each.pooled_latency; });
    }
  }
  mean.title = title_of_mean(mean);
  scopes_.push_back(std::move(mean));
}

void Analysis::add_changes() {
  for (const Scope& scope : scopes().first(groups_.size())) {
    const Entry* before = nullptr;
    for (const Entry& entry : scope.entries) {
      if (before != nullptr && before->conditions().config == entry.conditions().config) {
        changes_.push_back({&scope, before, &entry});
      } else {
        before = &entry;
      }
    }
  }
}

void Analysis::correct() {
  Holm holm;
  for_each_pair([&](const Scope&, const Metric& metric, const Entry& first, const Entry& second) {
    if (is_ranked(metric)) holm.add(test_of(first, second, metric).p());
  });
  comparisons_ = holm.tests();
  cutoff_ = holm.cutoff();
}

std::vector<const Entry*> Analysis::ranking(const Scope& scope, const Metric& metric) const {
  std::vector<const Entry*> ranked;
  for (const Entry& entry : scope.entries) {
    if (is_ranked(metric) && entry.is_complete && entry.has_ratios(metric)) ranked.push_back(&entry);
  }
  std::ranges::sort(ranked, {}, [&](const Entry* entry) { return std::pair(entry->value(metric), entry); });
  return ranked;
}

const Entry* Analysis::reference(const Scope& scope, const Metric& metric) const {
  if (const Entry* chosen = scope.find(baseline_); !baseline_.empty()) {
    return chosen != nullptr && chosen->has_ratios(metric) ? chosen : nullptr;
  }
  std::vector<const Entry*> ranked = ranking(scope, metric);
  return ranked.empty() ? nullptr : ranked[0];
}

Difference Analysis::difference(const Entry& config, const Entry& baseline, const Metric& metric) const {
  Difference difference = test_of(config, baseline, metric).difference();
  difference.is_shown = is_ranked(metric) && difference.p <= cutoff_;
  return difference;
}

bool Analysis::is_shown_worse(const Entry& config, const Entry& other, const Metric& metric) const {
  Difference gap = difference(config, other, metric);
  return gap.is_shown && gap.ratio > 1;
}

}  // namespace lab
