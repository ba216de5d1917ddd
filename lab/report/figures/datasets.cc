#include "lab/report/figures/datasets.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "lab/report/words.h"

namespace lab {
namespace {

/// 2 for "2x" and "2x own", unless the report has both kinds, which are multiples of different things.
double heap_multiple(const std::string& heap, bool has_both_kinds) {
  double multiple = kNotMeasured;
  const char* rest = std::from_chars(heap.data(), heap.data() + heap.size(), multiple).ptr;
  return *rest == 'x' && !has_both_kinds ? multiple : kNotMeasured;
}

/// Not measured for a mean over heaps of several sizes.
double heap_megabytes(const Entry& entry) {
  const size_t bytes = entry.conditions().heap_bytes;
  auto differs = [&](const Summary* summary) { return summary->conditions.heap_bytes != bytes; };
  return bytes == 0 || std::ranges::any_of(entry.summaries, differs) ? kNotMeasured : bytes / kMegabyte;
}

std::string failures_of(const Scope& scope, const Entry& entry) {
  if (!scope.is_mean()) return entry.summaries[0]->failures_text();
  if (!entry.is_complete) return "left out";
  // A line through the means of several heaps must say where they are of other workloads.
  Words missing;
  for (const Group* group : scope.left_out) missing.push_back(group->workload);
  return missing.empty() || scope.heap == kAll ? "" : "without " + listed(missing);
}

}  // namespace

Table::Field value_field(std::string column, double value, int digits) {
  // An exponent would round a long time to fewer digits than it has.
  if (std::abs(value) >= std::pow(10, digits - 1) && std::isfinite(value))
    return number_field(std::move(column), value, 0);
  return number_field(std::move(column), std::isfinite(value) ? fmt::format("{:.{}g}", value, digits) : "");
}

Table::Row estimate_fields(const std::string& column, const Estimate& estimate) {
  return {value_field(column, estimate.mean), value_field(column + "_ci95", estimate.margin, 4)};
}

Table::Row interval_fields(const std::string& column, double value, double low, double high) {
  return {value_field(column, value), value_field(column + "_low", low, 5), value_field(column + "_high", high, 5)};
}

Table::Row operator+(Table::Row first, const Table::Row& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Datasets::Datasets(const Analysis& analysis) : analysis_(analysis) {
  std::vector<Drawn> configs;
  for (const Group& group : analysis.groups()) {
    for (const Summary& each : group.summaries) configs.push_back({each.conditions.label(), each.conditions.collector});
  }
  looks_ = choose_looks(configs);

  auto any_heap_ends = [&](std::string_view end) {
    return std::ranges::any_of(analysis.groups(), [&](const Group& group) { return group.heap.ends_with(end); });
  };
  const bool has_both_kinds = any_heap_ends("x") && any_heap_ends("x own");
  for (const Scope& scope : analysis.scopes()) {
    first_places_.push_back(places_.size());
    for (const Entry& entry : scope.entries) {
      const Look& look = look_of(entry.label);
      places_.push_back({first_places_.size() - 1,
                         &entry,
                         {text_field("panel", scope.title), text_field("workload", scope.workload),
                          text_field("heap", scope.heap), value_field("heap_mb", heap_megabytes(entry)),
                          value_field("heap_multiple", heap_multiple(scope.heap, has_both_kinds)),
                          text_field("config", entry.label), text_field("collector", entry.conditions().collector),
                          text_field("colour", look.colour), text_field("marker", look.marker)}});
      failures_.push_back(failures_of(scope, entry));
    }
  }
}

size_t Datasets::place_of(const Scope& scope, const Entry& entry) const {
  return first_places_[&scope - analysis_.scopes().data()] + (&entry - scope.entries.data());
}

void Datasets::add(std::string_view figure, size_t place, Table::Row values, bool has_value,
                   std::string_view otherwise) {
  const std::string& failures = failures_[place];
  values.push_back(text_field("note", has_value || !failures.empty() ? failures : std::string(otherwise)));
  Dataset& dataset = datasets_[std::string(figure)];
  if (dataset.columns.empty()) dataset.columns = values;
  dataset.places.push_back(place);
  for (Table::Field& field : values) dataset.cells.push_back(std::move(field.value));
  if (has_value) dataset.scopes_with_values.insert(places_[place].scope);
}

const Datasets::Dataset* Datasets::find(std::string_view figure) const {
  auto found = datasets_.find(figure);
  return found == datasets_.end() || found->second.scopes_with_values.empty() ? nullptr : &found->second;
}

Table Datasets::table(const FigureKind& figure, const Selection& selection) const {
  Table table;
  const Dataset* dataset = find(figure.name);
  auto has_values = [&](size_t scope) { return dataset->scopes_with_values.contains(scope); };
  if (dataset == nullptr || std::ranges::none_of(selection[figure.reach], has_values)) return table;

  const size_t width = dataset->columns.size();
  const size_t baseline =
      std::ranges::find(dataset->columns, "baseline", &Table::Field::column) - dataset->columns.begin();
  std::map<size_t, std::vector<size_t>> rows_by_scope;
  for (size_t row = 0; row < dataset->places.size(); row++) {
    if (baseline < width && dataset->cells[row * width + baseline] != baselines[0]) continue;
    rows_by_scope[places_[dataset->places[row]].scope].push_back(row);
  }
  for (size_t scope : selection[figure.reach]) {
    for (size_t row : rows_by_scope[scope]) {
      Table::Row values = dataset->columns;
      for (size_t i = 0; i < width; i++) values[i].value = dataset->cells[row * width + i];
      table.add(places_[dataset->places[row]].fields + values);
    }
  }
  return table;
}

}  // namespace lab
