#pragma once

#include "lab/report/differences.h"
#include "lab/report/metrics.h"
#include "lab/report/summary.h"

namespace lab {

/// What stands for the workload, or the heap, of a mean over several.
constexpr const char* kAll = "(all)";

/// One config in a scope.
struct Entry {
  std::string label;
  std::vector<const Summary*> summaries{};  ///< Never empty: those of the scope's groups, or if it is left out, of any.
  bool is_complete = false;                 ///< No run of it failed. Only such a config can be the best.
  std::array<Series, kMetrics.size()> series{};
  Series pooled_latency{};  ///< Has one value.

  const Conditions& conditions() const { return summaries[0]->conditions; }
  /// The geometric mean of its runs, in the metric's unit. But a percentile is of the requests of all runs together.
  double value(const Metric& metric) const;
  bool has_ratios(const Metric& metric) const { return series[metric.index].has_ratios(); }
};

/// Where configs are set against each other: in one group, or in the geometric mean of several.
struct Scope {
  std::string workload;
  std::string heap;
  std::string title;                     ///< As in "h2 in 24 MB (2x)", or "3 workloads in 2x".
  std::vector<const Group*> groups{};    ///< For a mean, those that every config in it completed.
  std::vector<const Group*> left_out{};  ///< The others.
  std::vector<Entry> entries{};          ///< In the experiment's order. One that a mean leaves out has no values.
  /// For each metric, those of `groups` that have it. Not every workload serves requests, or needs a collection.
  std::array<std::vector<const Group*>, kMetrics.size()> counted{};

  bool is_mean() const { return workload == kAll || heap == kAll; }
  /// Whether all its workloads serve requests, at a rate that sets their wall time.
  bool serves_requests() const;
  const Entry* find(std::string_view label) const;
};

/// The same config, workload and heap in the first folder that has them, and in a later one.
struct FolderChange {
  const Scope* scope;
  const Entry* before;
  const Entry* after;
};

/// All that a report knows. Its comparisons are one family: every pair of configs, in every scope and metric. So any
/// config can be the baseline, also one that is chosen for its results.
class Analysis {
 public:
  /// `results` must outlive it. `baseline` is a config's label, or empty. Throws InputError.
  explicit Analysis(const Results& results, const std::string& baseline = "");
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;

  const Results& results() const { return results_; }
  std::span<const Group> groups() const { return groups_; }
  /// Every config's label, in the experiment's order.
  const std::vector<std::string>& labels() const { return labels_; }
  /// The metrics that any run has.
  const std::vector<Metric>& metrics() const { return metrics_; }
  const std::string& baseline() const { return baseline_; }

  /// One for each group, in their order; then the means across workloads in each heap; then the mean of everything.
  std::span<const Scope> scopes() const { return scopes_; }
  /// The widest scope, which the verdicts at the top are of.
  const Scope& headline() const { return *headline_; }
  const std::vector<FolderChange>& changes() const { return changes_; }

  /// If runs stayed starved of the CPU, nothing is ranked, or shown, by a metric that this changes.
  bool is_ranked(const Metric& metric) const { return starved_runs_ == 0 || !metric.needs_quiet; }
  size_t starved_runs() const { return starved_runs_; }
  /// The complete configs that have ratios, least first. Empty if the metric is not ranked.
  std::vector<const Entry*> ranking(const Scope& scope, const Metric& metric) const;
  /// What ratios are to, unless the reader chooses: the baseline if there is one, and else the least. It may be null.
  const Entry* reference(const Scope& scope, const Metric& metric) const;

  /// Of two entries of one scope. It is computed at each call, in about a microsecond.
  Difference difference(const Entry& config, const Entry& baseline, const Metric& metric) const;
  /// Whether `config` is shown to need more than `other`.
  bool is_shown_worse(const Entry& config, const Entry& other, const Metric& metric) const;
  /// Calls `visit(scope, metric, first, second)` for each pair that has a ratio.
  void for_each_pair(auto visit) const {
    for (const Scope& scope : scopes_) {
      for (const Metric& metric : metrics_) {
        for (size_t first = 0; first < scope.entries.size(); first++) {
          if (!scope.entries[first].has_ratios(metric)) continue;
          for (const Entry& second : std::span(scope.entries).subspan(first + 1)) {
            if (second.has_ratios(metric)) visit(scope, metric, scope.entries[first], second);
          }
        }
      }
    }
  }
  /// The size of the family.
  size_t comparisons() const { return comparisons_; }

 private:
  void add_scopes();
  void add_mean(std::span<const size_t> parts, const std::string& heap);
  void add_changes();
  void correct();

  const Results& results_;
  std::vector<Group> groups_;
  std::vector<std::string> labels_;
  std::vector<Metric> metrics_;
  std::string baseline_;
  std::vector<Scope> scopes_;
  const Scope* headline_ = nullptr;
  std::vector<FolderChange> changes_;
  size_t starved_runs_ = 0;
  size_t comparisons_ = 0;
  double cutoff_ = -1;
};

}  // namespace lab
