#include "lab/report/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lab/report/tables.h"

namespace lab {
namespace {

using Words = std::vector<std::string>;

/// As in "a, b and c". A long list ends with a count.
std::string listed(Words items) {
  constexpr size_t kMost = 10;
  if (items.size() > kMost) {
    items[kMost - 1] = fmt::format("{} more", items.size() - kMost + 1);
    items.resize(kMost);
  }
  if (items.size() == 1) return items[0];
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::string sentences(Words parts) {
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, " "));
}

Finding outcomes_finding(const Results& results, std::span<const Group> groups) {
  auto ok = std::ranges::count(results.runs, Outcome::ok, [](const Run& run) { return run.measured.outcome; });
  Words parts = {fmt::format("{} of {} ended well.", ok, results.runs.size())};
  if (results.planned_runs > results.runs.size()) {
    parts.push_back(fmt::format("Another {} are yet to be made.", results.planned_runs - results.runs.size()));
  }
  constexpr std::array kVerbs = {"", "Memory ran out", "Time ran out", "Runs crashed", "The output was wrong"};
  for (size_t outcome = 1; outcome < kVerbs.size(); outcome++) {
    Words places;
    for (const Group& group : groups) {
      Words configs;
      for (const Summary& summary : group.summaries) {
        if (summary.outcomes[outcome] > 0) configs.push_back(summary.conditions.label());
      }
      if (!configs.empty()) places.push_back(fmt::format("for {} ({})", group.title(), fmt::join(configs, ", ")));
    }
    if (!places.empty()) parts.push_back(fmt::format("{} {}.", kVerbs[outcome], listed(places)));
  }
  return {"Runs", sentences(parts)};
}

/// Names the config with the least mean, those that were not shown to differ from it, and the span of the others.
std::string ranking(const Group& group, Measure measure, std::string_view what) {
  const Summary* best = group.best(measure);
  if (best == nullptr) return "";
  Words alike;
  Words unjudged;
  std::vector<std::pair<double, std::string>> worse;
  for (const Summary& other : group.summaries) {
    double ratio = (other.*measure).mean / (best->*measure).mean;
    if (&other == best || !(ratio > 0)) continue;
    Estimate gap = difference(other.*measure, best->*measure);
    if (gap.is_shown()) {
      worse.emplace_back(ratio, other.conditions.label());
    } else {
      (std::isnan(gap.margin) ? unjudged : alike).push_back(other.conditions.label());
    }
  }
  bool is_alone = alike.empty() && unjudged.empty() && worse.empty();
  std::string text = fmt::format("{} was {}{} ms on {}", what, is_alone ? "" : "least, at ",
                                 interval_text(best->*measure), best->conditions.label());
  if (!alike.empty()) text += ", but no difference was shown from " + listed(alike);
  if (!unjudged.empty()) text += ", though one run is too few to show a difference from " + listed(unjudged);
  if (worse.empty()) return text + ".";
  std::ranges::sort(worse);
  auto times = [](const auto& each) {
    return fmt::format("{} times that on {}", short_number(each.first), each.second);
  };
  return text + "; it was " + (worse.size() == 1 ? "" : "from " + times(worse.front()) + " to ") + times(worse.back()) +
         ".";
}

std::string latency_sentence(const Group& group) {
  std::vector<std::pair<double, std::string>> tails;
  for (const Summary& each : group.summaries) {
    if (each.latency.count > 0) tails.emplace_back(each.latency.p99, each.conditions.label());
  }
  if (tails.empty()) return "";
  std::ranges::sort(tails);
  Words parts;
  for (const auto& [ms, config] : tails) parts.push_back(fmt::format("{} ms on {}", short_number(ms), config));
  return fmt::format("Counting from when they were due, 99% of requests were done within {}.", listed(parts));
}

Finding group_finding(const Group& group) {
  Words never;
  for (const Summary& each : group.summaries) {
    if (each.pause_max_ms.mean == 0) never.push_back(each.conditions.label());
  }
  // The rate of requests fixes a server's wall time.
  std::string latency = latency_sentence(group);
  std::string text = sentences({latency.empty() ? ranking(group, &Summary::wall_ms, "Wall time") : latency,
                                ranking(group, &Summary::cpu_ms, "CPU time"),
                                ranking(group, &Summary::pause_max_ms, "A run's longest pause"),
                                never.empty() ? "" : fmt::format("There was no pause on {}.", listed(never))});
  return {group.title(), text.empty() ? "No run ended well." : text};
}

Finding overall_finding(const Overall& overall) {
  std::string subject = "Across workloads" + (overall.means.heap == "own" ? "" : " in " + overall.means.heap);
  if (overall.means.summaries.empty())
    return {subject, "There is no mean: fewer than two workloads were completed by every config."};
  return {subject, sentences({fmt::format("These are geometric means over {}.", listed(overall.counted)),
                              overall.left_out.empty()
                                  ? ""
                                  : fmt::format("They leave out {}, where runs failed or could not be made.",
                                                listed(overall.left_out)),
                              ranking(overall.means, &Summary::wall_ms, "Wall time"),
                              ranking(overall.means, &Summary::cpu_ms, "CPU time")})};
}

std::string change_sentences(const std::vector<Change>& changes, const ComparedMeasure& compared) {
  std::vector<std::pair<double, std::string>> shown;
  size_t alike = 0;
  size_t unjudged = 0;
  for (const Change& change : changes) {
    Estimate percent = change.percent(compared.measure);
    if (!percent.is_shown() || !std::isfinite(percent.mean)) {
      (std::isfinite(percent.margin) ? alike : unjudged)++;
      continue;
    }
    shown.emplace_back(-std::abs(percent.mean),
                       fmt::format("{} {}% for {}", percent.mean < 0 ? "fell" : "rose",
                                   short_number(std::abs(percent.mean)), change.group->title()));
  }
  std::ranges::sort(shown);
  Words parts(shown.size());
  std::ranges::transform(shown, parts.begin(), [](const auto& each) { return each.second; });
  if (parts.empty()) {
    return fmt::format(alike > 0 ? fmt::runtime("No difference was shown in {}.")
                                 : fmt::runtime("Too few runs measured {} to show a difference."),
                       compared.name);
  }
  return fmt::format("The {} {}{}.", compared.name, listed(parts),
                     alike + unjudged > 0 ? "; elsewhere no difference was shown" : "");
}

void add_change_findings(std::vector<Finding>& findings, std::span<const Group> groups) {
  std::map<std::string, std::vector<Change>> by_subject;
  for (const Change& change : changes_in(groups)) {
    const Conditions& after = change.after->conditions;
    by_subject[fmt::format("{}, from {} to {}", after.config, change.before->conditions.source, after.source)]
        .push_back(change);
  }
  for (const auto& [subject, changes] : by_subject) {
    Words parts;
    for (const ComparedMeasure& compared : kComparedMeasures) parts.push_back(change_sentences(changes, compared));
    auto resized = [](const Change& each) {
      return each.before->conditions.heap_bytes != each.after->conditions.heap_bytes;
    };
    if (std::ranges::any_of(changes, resized))
      parts.emplace_back("The heaps' sizes differ between the folders, which may be the cause.");
    findings.push_back({subject, sentences(parts)});
  }
}

}  // namespace

std::vector<Finding> findings_of(const Results& results, std::span<const Group> groups,
                                 std::span<const Group* const> shown) {
  std::vector<Finding> findings = {outcomes_finding(results, groups)};
  add_change_findings(findings, groups);
  for (const Overall& overall : across_workloads(groups)) findings.push_back(overall_finding(overall));
  for (const Group* group : shown) findings.push_back(group_finding(*group));
  return findings;
}

}  // namespace lab
