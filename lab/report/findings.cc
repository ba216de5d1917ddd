#include "lab/report/findings.h"

#include <fmt/format.h>

#include <algorithm>

#include "lab/report/words.h"

namespace lab {
namespace {

/// How many runs ended well, of those that tell.
std::string runs_sentence(const Results& results) {
  size_t told = std::ranges::count_if(results.runs, [](const Run& run) { return run.measured.outcome_is_known; });
  size_t ok = std::ranges::count_if(results.runs, [](const Run& run) {
    return run.measured.outcome_is_known && run.measured.outcome == Outcome::ok;
  });
  if (told == 0 || (ok == 0 && told < results.runs.size())) return "";
  return fmt::format("{} of {}{} ended well.", ok, counted(told, "run"),
                     told < results.runs.size() ? " that tell their outcome" : "");
}

std::string failure_sentences(std::span<const Failure> failures) {
  std::map<Outcome, std::pair<Words, Words>, std::greater<>> by_outcome;
  for (const Failure& failure : failures) {
    by_outcome[failure.outcome].first.push_back(failure.config);
    by_outcome[failure.outcome].second.push_back(failure.where);
  }
  Words parts;
  for (const auto& [outcome, each] : by_outcome) {
    const auto& [configs, places] = each;
    size_t place_count = std::set(places.begin(), places.end()).size();
    bool is_everywhere = std::set(configs.begin(), configs.end()).size() * place_count == configs.size();
    parts.push_back(fmt::format("{} {} on {}{}.", listed(configs), failure_verb(outcome),
                                is_everywhere ? "" : "some of ", listed(places, 3)));
  }
  return sentences(parts);
}

std::vector<Finding> alerts_of(const Analysis& analysis, std::span<const Failure> failures) {
  const Results& results = analysis.results();
  std::vector<Finding> alerts;
  if (auto regression = regression_of(analysis)) alerts.push_back(*regression);
  if (analysis.starved_runs() > 0) {
    alerts.push_back(
        {"The machine was too busy",
         fmt::format("Other processes starved {} of {} of the CPU, even when they were made again. Nothing is "
                     "ranked by wall time, pauses or latency. Repeat the experiment on an idle machine.",
                     analysis.starved_runs(), counted(results.runs.size(), "run"))});
  }
  if (!failures.empty())
    alerts.push_back({"Failed runs", sentences({runs_sentence(results), failure_sentences(failures)})});
  if (results.planned_runs > results.runs.size()) {
    alerts.push_back({"Unfinished", fmt::format("Only {} of {} have been made.", results.runs.size(),
                                                counted(results.planned_runs, "run"))});
  }
  return alerts;
}

std::string minimum_heap_sentence(const std::string& workload, const std::map<std::string, size_t>& by_config) {
  std::multimap<size_t, std::string> by_size;
  for (const auto& [config, bytes] : by_config) {
    if (bytes > 0) by_size.emplace(bytes, config);
  }
  if (by_size.empty()) return "";
  const auto& [least, first] = *by_size.begin();
  const auto& [most, last] = *by_size.rbegin();
  std::string text =
      fmt::format("On {}, {} had a minimum heap of {} MB", workload, first, short_number(least / kMegabyte));
  // Bisection is no finer than this.
  if (most <= least + std::max<size_t>(least / 32, 64 << 10))
    return text + (by_size.size() > 1 ? ", and no config needed clearly more." : ".");
  return fmt::format("{}, the least, and {} of {} MB, the most.", text, last, short_number(most / kMegabyte));
}

std::vector<Finding> answers_of(const Analysis& analysis) {
  constexpr size_t kMostWorkloads = 3;
  std::vector<Finding> answers;
  for (const Choice& choice : analysis.results().choices) answers.push_back({choice.subject, choice.text});
  Words heaps;
  for (const auto& [workload, by_config] : analysis.results().own_minimum_heaps) {
    if (heaps.size() == kMostWorkloads) {
      heaps.emplace_back("The table of minimum heaps has the other workloads.");
      break;
    }
    heaps.push_back(minimum_heap_sentence(workload, by_config));
  }
  if (std::string text = sentences(heaps); !text.empty()) answers.push_back({"Minimum heaps", text});
  std::ranges::move(folder_findings(analysis), std::back_inserter(answers));
  return answers;
}

std::string headline_sentences(const Analysis& analysis, bool has_failures) {
  const Scope& scope = analysis.headline();
  bool lacks_mean = !scope.is_mean() && analysis.groups().size() > 1 && !scope.entries[0].conditions().runtime.empty();
  const Entry* baseline = scope.find(analysis.baseline());
  bool lacks_baseline = !analysis.baseline().empty() && (baseline == nullptr || !baseline->has_ratios(kWallTime)) &&
                        analysis.reference(scope, kLongestPause) == nullptr;
  return sentences(
      {has_failures ? "" : runs_sentence(analysis.results()),
       lacks_mean ? "There is no mean across workloads or heaps, since the configs completed too few of the same." : "",
       scope_sentence(scope),
       lacks_baseline
           ? fmt::format("The baseline, {}, has no figures here, so there are no ratios.", analysis.baseline())
           : ""});
}

}  // namespace

Findings findings_of(const Analysis& analysis) {
  std::vector<Failure> failures = failures_of(analysis);
  return {.alerts = alerts_of(analysis, failures),
          .scope = headline_sentences(analysis, !failures.empty()),
          .verdicts = verdicts_of(analysis, analysis.headline()),
          .answers = answers_of(analysis),
          .warnings = warnings_of(analysis),
          .failures = std::move(failures)};
}

std::vector<std::string> method_notes(const Analysis& analysis) {
  Words notes;
  notes.emplace_back(
      "In an experiment each run is a fresh process, and runs are made one at a time, in shuffled rounds. Only runs "
      "that ended well are averaged, and a config with a failed run is not ranked there.");
  if (analysis.comparisons() > 0) {
    notes.push_back(
        fmt::format("A ratio has a 95% Student-t interval from the logarithms of the runs, paired by round within a "
                    "folder. It is shown only if it survives Holm's correction over this report's {}: every pair of "
                    "configs in every metric, workload, heap and mean, so any config may be the baseline. Of reports "
                    "on identical configs, at most 5% show any difference. One that is not shown may still be there.",
                    counted(analysis.comparisons(), "comparison")));
  }
  notes.emplace_back(
      "A pause lasts from the request to stop the first thread until the last may run again. Percentiles are by "
      "nearest rank, over the pauses or requests of all runs together. A ratio of p99 latency is of each run's own "
      "percentile.");
  notes.emplace_back(
      "Throughput is 1 − total pause / wall time. The collector's CPU time also has its concurrent work and its work "
      "on the program's threads, but not the inlined fast paths of allocation and barriers.");
  notes.emplace_back(
      "A heap's size includes any copy reserve. Side tables and the VM itself show in peak memory, which is resident "
      "memory.");
  notes.emplace_back(
      "gclab runs Java on an interpreter, which is several times slower than compiled code, so the collector's share "
      "looks small, barriers look free, and a concurrent collector keeps up too easily. Read the costs per GB "
      "allocated and surviving, and the native synthetic workloads.");
  return notes;
}

}  // namespace lab
