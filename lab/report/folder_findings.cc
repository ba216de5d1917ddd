#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lab/report/findings.h"
#include "lab/report/words.h"

namespace lab {
namespace {

/// The first few, and then how many more there are.
std::string first_of(Words parts, size_t most, std::string_view noun) {
  if (parts.size() > most) {
    parts[most] =
        fmt::format("The table of changes has {}.", counted(parts.size() - most, fmt::format("more {}", noun)));
    parts.resize(most + 1);
  }
  return sentences(parts);
}

/// The greatest change that is shown in each metric, and the metrics in which none is.
std::string ratio_sentences(const Analysis& analysis, std::span<const FolderChange> changes) {
  Words greatest;
  Words others;
  std::array<Words, 3> unchanged;  // Tested, too few runs, and not ranked.
  for (const Metric& metric : analysis.metrics()) {
    std::multimap<double, std::string, std::greater<>> shown;
    size_t most_runs = 0;
    for (const auto& [scope, before, after] : changes) {
      Difference change = analysis.difference(*after, *before, metric);
      most_runs = std::max(most_runs, change.runs);
      if (!change.is_shown) continue;
      shown.emplace(
          std::abs(std::log(change.ratio)),
          fmt::format("{} on {}.", ratio_clause(metric, after->label, before->label, change.ratio), scope->title));
    }
    for (auto each = shown.begin(); each != shown.end(); ++each)
      (each == shown.begin() ? greatest : others).push_back(each->second);
    if (shown.empty() && most_runs > 0)
      unchanged[!analysis.is_ranked(metric) ? 2 : static_cast<size_t>(most_runs < 2)].emplace_back(metric.name);
  }
  std::ranges::move(others, std::back_inserter(greatest));
  auto about = [](const char* text, const Words& metrics) {
    return metrics.empty() ? "" : fmt::format(fmt::runtime(text), listed(metrics, kMetrics.size()));
  };
  return sentences({first_of(greatest, 3, "shown difference"), about("No difference was shown in {}.", unchanged[0]),
                    about("A single run cannot show a difference in {}.", unchanged[1]),
                    about("The machine was too busy to compare {}.", unchanged[2])});
}

std::string change_text(const Analysis& analysis, std::span<const FolderChange> changes) {
  Words mended;
  bool is_resized = false;
  bool has_two_formats = false;
  for (const auto& [scope, before, after] : changes) {
    if (!before->is_complete && after->is_complete) {
      mended.push_back(fmt::format("{} no longer fails on {}.", after->label, scope->title));
    }
    is_resized |= before->conditions().heap_bytes != after->conditions().heap_bytes;
    has_two_formats |= before->summaries[0]->format != after->summaries[0]->format;
  }
  const std::string ratios = ratio_sentences(analysis, changes);
  return sentences(
      {first_of(mended, 2, "such config"),
       ratios.empty() ? "No config has runs that ended well in both folders, so no figure is compared." : ratios,
       is_resized ? "The heaps' sizes differ between the folders, which may be the cause." : "",
       has_two_formats ? "The folders have different formats, whose figures differ in meaning." : ""});
}

/// Why no run of `folder` has a counterpart in another.
std::string reason_for_none(const Analysis& analysis, const std::string& folder) {
  for (auto [noun, member] :
       {std::pair{"workload", &Conditions::workload}, {"config", &Conditions::config}, {"heap", &Conditions::heap}}) {
    std::set<std::string> own;
    std::set<std::string> others;
    for (const Run& run : analysis.results().runs) {
      if (!run.conditions.source.empty())
        (run.conditions.source == folder ? own : others).insert(run.conditions.*member);
    }
    if (std::ranges::any_of(own, [&](const std::string& name) { return others.contains(name); })) continue;
    return fmt::format("The folders have no {} in common: {} has {}, against {}.", noun, folder,
                       listed({own.begin(), own.end()}), listed({others.begin(), others.end()}));
  }
  return "No config ran the same workload in the same heap in an earlier folder.";
}

}  // namespace

std::optional<Finding> regression_of(const Analysis& analysis) {
  Words parts;
  for (const auto& [scope, before, after] : analysis.changes()) {
    if (!before->is_complete || after->is_complete) continue;
    const Summary& now = *after->summaries[0];
    parts.push_back(fmt::format("{} ended well on {} in {}, but {} in {} ({}).", now.conditions.config, scope->title,
                                before->conditions().source, failure_verb(now.failed[0]->measured.outcome),
                                now.conditions.source, now.outcomes_text()));
  }
  if (parts.empty()) return std::nullopt;
  return Finding{"Now failing", first_of(parts, 3, "such failure")};
}

std::vector<Finding> folder_findings(const Analysis& analysis) {
  Words folders;
  for (const Run& run : analysis.results().runs) {
    const std::string& source = run.conditions.source;
    if (!source.empty() && std::ranges::count(folders, source) == 0) folders.push_back(source);
  }
  std::vector<Finding> findings;
  for (size_t i = 1; i < folders.size(); i++) {
    std::vector<FolderChange> changes;
    std::ranges::copy_if(analysis.changes(), std::back_inserter(changes),
                         [&](const FolderChange& change) { return change.after->conditions().source == folders[i]; });
    findings.push_back({"Changes in " + folders[i],
                        changes.empty() ? "No change can be given. " + reason_for_none(analysis, folders[i])
                                        : change_text(analysis, changes)});
  }
  return findings;
}

}  // namespace lab
