#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lab/report/cells.h"
#include "lab/report/findings.h"
#include "lab/report/words.h"

namespace lab {
namespace {

using Status = Verdict::Status;

Words labels_where(const Scope& scope, auto holds) {
  Words labels;
  for (const Entry& entry : scope.entries) {
    if (holds(entry)) labels.push_back(entry.label);
  }
  return labels;
}

Words titles_of(std::span<const Group* const> groups) {
  Words titles(groups.size());
  std::ranges::transform(groups, titles.begin(), &Group::title);
  return titles;
}

/// How the configs of a scope stand in one metric.
class Standing {
 public:
  Standing(const Analysis& analysis, const Scope& scope, const Metric& metric)
      : analysis_(analysis), scope_(scope), metric_(metric), ranked_(analysis.ranking(scope, metric)) {
    for (size_t i = 1; i < ranked_.size(); i++) {
      (analysis.is_shown_worse(*ranked_[i], best(), metric) ? worse_ : level_).push_back(ranked_[i]);
    }
  }

  size_t size() const { return ranked_.size(); }
  const Entry& best() const { return *ranked_[0]; }
  bool is_clear() const { return level_.empty(); }

  /// The best, or the few that may be if all others are shown to be worse.
  std::string headline() const {
    if (is_clear()) return best().label;
    if (worse_.empty() || level_.size() > 2) return "No clear winner";
    return fmt::format("{}{} or {}", best().label, level_.size() == 2 ? ", " + level_.front()->label : "",
                       level_.back()->label);
  }

  /// Names the least, and says whether its lead is shown.
  std::string lead() const {
    const std::string value = fmt::format("{} {}", short_number(best().value(metric_)), metric_.unit);
    if (size() == 1) return fmt::format("{} had a {} of {}.", best().label, metric_.name, value);
    std::string least = metric_ == kLongestPause
                            ? fmt::format("{} paused most briefly, with a longest pause of {}", best().label, value)
                            : fmt::format("{} had the least {}, {}", best().label, metric_.name, value);
    if (is_clear()) return least + ".";
    auto is_single = [&](const Entry* entry) { return analysis_.difference(*entry, best(), metric_).runs < 2; };
    if (std::ranges::all_of(level_, is_single)) return least + ", but a single run cannot show a difference.";
    Words level(level_.size());
    std::ranges::transform(level_, level.begin(), &Entry::label);
    return fmt::format("{}, but no difference from {} was shown.", least,
                       worse_.empty() && size() > 2 ? "any other config" : listed(level, 3));
  }

  /// The nearest that is shown to be worse, and the worst. With a baseline, the best and the worst against that.
  std::string ratios() const {
    const Entry* reference = analysis_.reference(scope_, metric_);
    if (reference == nullptr || ranked_.empty()) return "";
    const Entry* near = reference != &best() || worse_.empty() ? &best() : worse_.front();
    const Entry* far = reference != &best() || worse_.empty() ? ranked_.back() : worse_.back();
    return sentences({against(*near, *reference), far == near ? "" : against(*far, *reference)});
  }

 private:
  std::string against(const Entry& entry, const Entry& reference) const {
    if (&entry == &reference) return "";
    Difference difference = analysis_.difference(entry, reference, metric_);
    if (!difference.is_shown && times_text(difference.ratio).starts_with("1.00")) return "";
    return ratio_clause(metric_, entry.label, reference.label, difference.ratio) +
           (difference.is_shown ? "." : ", which may be chance.");
  }

  const Analysis& analysis_;
  const Scope& scope_;
  const Metric metric_;
  const std::vector<const Entry*> ranked_;
  std::vector<const Entry*> worse_;  ///< Shown to be worse than the best.
  std::vector<const Entry*> level_;
};

/// A config with no pause has no ratio, and is set apart.
std::string zeros_sentences(const Scope& scope, const Metric& metric) {
  auto with_zeros = [&](bool all) {
    return listed(labels_where(scope,
                               [&](const Entry& entry) {
                                 return entry.is_complete && entry.series[metric.index].has_zero() &&
                                        (entry.value(metric) == 0) == all;
                               }),
                  3);
  };
  const std::string never = with_zeros(true);
  const std::string at_times = with_zeros(false);
  return sentences({never.empty() ? "" : never + " never paused.",
                    at_times.empty() ? "" : at_times + " had runs with no pause, which give no ratio."});
}

std::string total_pause_sentence(const Analysis& analysis, const Scope& scope) {
  Standing standing(analysis, scope, kTotalPause);
  if (standing.size() == 0) return "";
  double throughput = 100 * mean_over(standing.best(), &Summary::throughput);
  return fmt::format("{} had {} {} ms{}{}.", standing.best().label,
                     standing.size() == 1 ? "a total pause of" : "the least total pause,",
                     short_number(standing.best().value(kTotalPause)),
                     std::isnan(throughput) ? "" : fmt::format(", for a throughput of {}%", short_number(throughput)),
                     standing.is_clear() ? "" : ", but that lead is not shown");
}

std::string caveats(const Scope& scope, const Metric& metric) {
  Words parts;
  if (const auto& counted = scope.counted[metric.index]; counted.size() < scope.groups.size()) {
    parts.push_back(fmt::format("This is of {} only.", listed(titles_of(counted), 3)));
  }
  if (metric == kWallTime && scope.serves_requests())
    parts.emplace_back("The rate of requests sets a server's wall time.");
  Words cold = labels_where(scope, [](const Entry& entry) {
    return entry.is_complete && std::ranges::any_of(entry.summaries, [](auto* each) { return is_cold_jit(*each); });
  });
  if (!cold.empty() && (metric == kWallTime || metric == kCpuTime || metric == kLatency)) {
    parts.push_back(fmt::format("{} had not warmed up, so this is no win over a JIT.", listed(cold, 3)));
  }
  return sentences(parts);
}

std::optional<Verdict> verdict_of(const Analysis& analysis, const Scope& scope, const char* topic,
                                  const Metric& metric) {
  const std::string zeros = zeros_sentences(scope, metric);
  auto has_values = [&](const Entry& entry) { return entry.is_complete && entry.has_ratios(metric); };
  if (zeros.empty() && std::ranges::none_of(scope.entries, has_values)) return std::nullopt;
  Verdict verdict{.topic = topic, .metric = metric, .headline = "Not ranked"};
  if (!analysis.is_ranked(metric)) {
    verdict.text = fmt::format("Nothing is ranked by {}, because the machine was too busy.", metric.name);
    return verdict;
  }
  const Standing standing(analysis, scope, metric);
  if (standing.size() == 0) {
    verdict.text = zeros;
    return verdict;
  }
  if (standing.size() > 1) {
    verdict.status = standing.is_clear() ? Status::shown : Status::not_shown;
    verdict.best = standing.best().label;
    verdict.headline = standing.headline();
  }
  verdict.text = sentences({zeros, zeros.empty() || standing.size() == 1 ? "" : "Of the others,", standing.lead(),
                            standing.ratios(), metric == kLongestPause ? total_pause_sentence(analysis, scope) : "",
                            caveats(scope, metric)});
  return verdict;
}

}  // namespace

std::vector<Verdict> verdicts_of(const Analysis& analysis, const Scope& scope) {
  std::vector<Verdict> verdicts;
  for (auto [topic, metric] : {std::pair{"Time", kWallTime},
                               {"CPU", kCpuTime},
                               {"Pauses", kLongestPause},
                               {"Latency", kLatency},
                               {"Memory", kMemory}}) {
    if (auto verdict = verdict_of(analysis, scope, topic, metric)) verdicts.push_back(*std::move(verdict));
  }
  return verdicts;
}

std::string scope_sentence(const Scope& scope) {
  const std::string unranked = listed(labels_where(scope, [](const Entry& entry) { return !entry.is_complete; }));
  if (!scope.is_mean()) {
    return sentences({fmt::format("These figures are of {}.", scope.title),
                      unranked.empty() ? "" : fmt::format("The ranking leaves out {}, where runs failed.", unranked)});
  }
  return sentences(
      {fmt::format("These are geometric means over {}.", scope.title),
       scope.left_out.empty()
           ? ""
           : fmt::format("They leave out {}, which not every config completed.", listed(titles_of(scope.left_out), 3)),
       unranked.empty() ? "" : fmt::format("The ranking leaves out {}, which completed too few of them.", unranked)});
}

}  // namespace lab
