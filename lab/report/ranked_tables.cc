// The tables that set configs against each other.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "lab/report/cells.h"
#include "lab/report/tables.h"
#include "lab/report/words.h"

namespace lab {
namespace {

using Cell = Sheet::Cell;

/// As in "± 1.2%". A wide interval is too lopsided for that, and gives its ends.
std::string margin_text(const Entry& entry, const Metric& metric) {
  const double factor = entry.series[metric.index].margin_factor();
  // The interval of a pooled percentile is in the table of requests.
  if (std::isnan(factor) || metric == kLatency) return "";
  if (factor < 1.1) return fmt::format("± {:.1f}%", 100 * (factor - 1));
  return range_text(entry.value(metric) / factor, entry.value(metric) * factor);
}

Cell value_cell(const Entry& entry, const Metric& metric) {
  Cell cell = plain_cell(entry.value(metric));
  cell.detail = margin_text(entry, metric);
  if (cell.text.empty() && entry.series[metric.index].has_zero())
    cell = {"0 at times", kNotMeasured, "Some runs had no pause"};
  return cell;
}

bool is_left_out(const Scope& scope, const Entry& entry) { return scope.is_mean() && !entry.is_complete; }

Cell outcomes_cell(const Scope& scope, const Entry& entry) {
  Summary all{};
  for (const Summary* each : entry.summaries) {
    std::ranges::transform(all.outcomes, each->outcomes, all.outcomes.begin(), std::plus());
  }
  std::string text = scope.is_mean() ? all.outcomes_text() : entry.summaries[0]->outcomes_text();
  return {.text = is_left_out(scope, entry) ? "left out: " + text : text,
          .mark = entry.is_complete ? Sheet::Mark::none : Sheet::Mark::failed};
}

/// The first that can rank the scope. A server's wall time is set by its rate of requests.
Metric ordering_metric(const Analysis& analysis, const Scope& scope) {
  for (const Metric& metric : {scope.serves_requests() ? kLatency : kWallTime, kCpuTime, kLongestPause}) {
    if (!analysis.ranking(scope, metric).empty()) return metric;
  }
  return kCpuTime;
}

/// One more than the number of configs that are shown to be better, so that chance decides no place.
Cell rank_cell(const Analysis& analysis, std::span<const Entry* const> ranked, size_t place, const Metric& metric) {
  if (place >= ranked.size() || ranked.size() < 2) return {};
  double rank = 1 + std::ranges::count_if(ranked.first(place), [&](const Entry* better) {
                  return analysis.is_shown_worse(*ranked[place], *better, metric);
                });
  return {fmt::to_string(rank), rank};
}

void add_ranked_rows(Sheet& sheet, const Analysis& analysis, const Scope& scope) {
  const Metric ordering = ordering_metric(analysis, scope);
  const std::vector<const Entry*> ranked = analysis.ranking(scope, ordering);
  std::vector<const Entry*> entries = ranked;
  for (const Entry& entry : scope.entries) {
    if (std::ranges::count(ranked, &entry) == 0) entries.push_back(&entry);
  }
  std::array<const Entry*, kMetrics.size()> references{};
  for (const Metric& metric : analysis.metrics()) references[metric.index] = analysis.reference(scope, metric);

  for (size_t place = 0; place < entries.size(); place++) {
    const Entry& entry = *entries[place];
    Sheet::Fields fields = place_fields(scope, entry);
    fields.erase(fields.begin(), fields.end() - sheet.name_columns);
    fields.push_back(value_field("rank", rank_cell(analysis, ranked, place, ordering)));
    for (const Metric& metric : analysis.metrics()) {
      fields.push_back(value_field(heading_of(metric), value_cell(entry, metric)));
      fields.push_back(ratio_field(analysis, entry, references[metric.index], metric));
    }
    const bool has_pauses = entry.has_ratios(kTotalPause) || entry.series[kTotalPause.index].has_zero();
    const double throughput = has_pauses ? mean_over(entry, &Summary::throughput) : kNotMeasured;
    fields.push_back(value_field("throughput (%)", plain_cell(100 * throughput)));
    fields.push_back({{"runs"}, outcomes_cell(scope, entry)});
    sheet.add(tags_of(scope, entry), std::move(fields));
  }
}

std::string ranked_caption(const Analysis& analysis, std::string_view ordering) {
  return fmt::format(
      "Geometric means, and ratios to {}. {} The rank is by {}: one more than the number of configs shown to be "
      "better.",
      analysis.baseline().empty() ? "the least" : analysis.baseline(), kBracketsNote, ordering);
}

Cell pivot_cell(const Analysis& analysis, const Scope& scope, const Entry* entry, const Entry* baseline,
                const Metric& metric) {
  if (entry == nullptr) return {"not run"};
  if (is_left_out(scope, *entry)) return {"left out"};
  const Summary& summary = *entry->summaries[0];
  if (summary.completed.empty()) {
    return {name_of(summary.failed[0]->measured.outcome), kNotMeasured, summary.outcomes_text(), Sheet::Mark::failed};
  }
  Cell cell = value_cell(*entry, metric);
  if (analysis.baseline().empty()) {
    if (entry->has_ratios(metric)) cell.text = sentences({cell.text, std::exchange(cell.detail, "")});
  } else if (entry->has_ratios(metric)) {
    cell = baseline == nullptr ? Cell{"no baseline"} : ratio_field(analysis, *entry, baseline, metric).cell;
  }
  if (!entry->is_complete && !cell.text.empty()) cell.text += "*";
  return cell;
}

/// In each heap, its workloads and then their mean.
std::vector<const Scope*> by_heap(const Analysis& analysis) {
  std::map<std::string, size_t> order;
  std::vector<const Scope*> scopes;
  for (const Scope& scope : analysis.scopes()) {
    order.try_emplace(scope.heap, order.size());
    scopes.push_back(&scope);
  }
  std::ranges::sort(scopes, {}, [&](const Scope* scope) { return std::pair(order[scope->heap], scope); });
  return scopes;
}

std::string pivot_caption(const Analysis& analysis, const Metric& metric) {
  std::string what =
      analysis.baseline().empty()
          ? fmt::format("The {} in {}{}.", metric.name, metric.unit,
                        has_intervals(analysis.groups()) && metric != kLatency ? ", with its 95% interval" : "")
          : fmt::format("The {} over that of {}. {}", metric.name, analysis.baseline(), kBracketsNote);
  bool has_failures =
      std::ranges::any_of(analysis.results().runs, [](const Run& run) { return run.measured.outcome != Outcome::ok; });
  return sentences(
      {what, has_failures ? "* Some runs failed. A mean leaves out the workloads where a config in it failed." : ""});
}

Sheet pivot_sheet(const Analysis& analysis, const Metric& metric) {
  Sheet sheet{.name = pivot_name(metric),
              .title = fmt::format("By workload: {}", metric.name),
              .caption = pivot_caption(analysis, metric),
              .name_columns = 2};
  for (const Scope* scope : by_heap(analysis)) {
    if (metric == kLatency &&
        std::ranges::none_of(scope->entries, [](const Entry& each) { return each.has_ratios(kLatency); }))
      continue;
    Sheet::Fields fields = {name_field("heap", scope->heap),
                            name_field("workload", scope->is_mean() ? "geomean" : scope->workload)};
    const Entry* baseline = analysis.reference(*scope, metric);
    for (const std::string& label : analysis.labels()) {
      fields.push_back({{.name = label, .is_number = true, .config = label},
                        pivot_cell(analysis, *scope, scope->find(label), baseline, metric)});
    }
    sheet.add({.workload = scope->workload, .heap = scope->heap}, std::move(fields));
  }
  return sheet;
}

}  // namespace

Sheet ranked_sheet(const Analysis& analysis, const Scope& scope) {
  Sheet sheet{"ranking", "Ranking on " + scope.title, ranked_caption(analysis, ordering_metric(analysis, scope).name)};
  add_ranked_rows(sheet, analysis, scope);
  sheet.drop_empty_columns();
  return sheet;
}

Sheet all_ranked_sheet(const Analysis& analysis) {
  Sheet sheet{.name = "differences",
              .title = "Ranking on each workload",
              .caption = ranked_caption(
                  analysis, analysis.is_ranked(kWallTime) ? "wall time, or a server's latency" : kCpuTime.name),
              .name_columns = 3};
  for (const Scope& scope : analysis.scopes()) add_ranked_rows(sheet, analysis, scope);
  sheet.drop_empty_columns();
  return sheet;
}

std::string pivot_name(const Metric& metric) {
  std::string name = metric.name;
  for (char& c : name) c = c == ' ' ? '-' : std::tolower(c);
  return name;
}

std::vector<Sheet> pivot_sheets(const Analysis& analysis) {
  std::vector<Sheet> sheets;
  for (const Metric& metric : analysis.metrics()) sheets.push_back(pivot_sheet(analysis, metric));
  return sheets;
}

}  // namespace lab
