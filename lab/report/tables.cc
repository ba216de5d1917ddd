// The tables that give each config's own figures.

#include "lab/report/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lab/report/cells.h"
#include "lab/report/words.h"

namespace lab {
namespace {

using Fields = Sheet::Fields;

Sheet::Field mean_field(std::string column, const Estimate& estimate) {
  return value_field(std::move(column), {interval_text(estimate), estimate.mean});
}

Sheet::Field count_field(std::string column, double count) {
  return value_field(std::move(column), {number_field("", count, 0).value, count});
}

std::string means_caption(const Analysis& analysis) {
  return has_intervals(analysis.groups()) ? "Means with 95% intervals." : "Each figure is of a single run.";
}

/// Has a row for each entry of the scopes for which `fields_of` gives any field.
Sheet by_entry(Sheet sheet, std::span<const Scope> scopes, auto fields_of) {
  sheet.name_columns = 3;
  for (const Scope& scope : scopes) {
    for (const Entry& entry : scope.entries) {
      Fields own = fields_of(scope, entry);
      if (std::ranges::all_of(own, [](const Sheet::Field& field) { return field.cell.text.empty(); })) continue;
      Fields fields = place_fields(scope, entry);
      std::ranges::move(own, std::back_inserter(fields));
      sheet.add(tags_of(scope, entry), std::move(fields));
    }
  }
  sheet.drop_empty_columns();
  return sheet;
}

Sheet by_summary(Sheet sheet, const Analysis& analysis, auto fields_of) {
  return by_entry(std::move(sheet), analysis.scopes().first(analysis.groups().size()),
                  [&](const Scope&, const Entry& entry) -> Fields { return fields_of(*entry.summaries[0]); });
}

void add_tail(Fields& fields, std::string_view what, const Distribution& times) {
  for (size_t i = 0; i < kTailPercents.size(); i++) {
    const Percentile& each = times.tail[i];
    Sheet::Cell cell = plain_cell(each.value);
    if (!std::isnan(each.low)) cell.text += " " + range_text(each.low, each.high);
    fields.push_back(value_field(fmt::format("p{} {} (ms)", kTailPercents[i], what), cell));
  }
  fields.push_back(value_field(fmt::format("max {} (ms)", what), plain_cell(times.max)));
}

std::string percentiles_caption(const Analysis& analysis, std::string_view what) {
  return fmt::format("Of the {} of all runs together, as far as there are samples{}.", what,
                     has_intervals(analysis.groups()) ? ", with 95% intervals by a bootstrap over runs" : "");
}

Sheet pauses_sheet(const Analysis& analysis) {
  return by_summary({"pauses", "Percentiles of pauses", percentiles_caption(analysis, "pauses")}, analysis,
                    [](const Summary& summary) {
                      if (summary.pauses.count == 0) return Fields();
                      Fields fields = {count_field("pauses", summary.pauses.count)};
                      add_tail(fields, "pause", summary.pauses);
                      return fields;
                    });
}

Sheet requests_sheet(const Analysis& analysis) {
  std::string caption = percentiles_caption(analysis, "requests") + " Latency counts from when a request was due.";
  return by_summary({"requests", "Percentiles of requests", caption}, analysis, [](const Summary& summary) {
    if (summary.latency.count == 0) return Fields();
    Fields fields = {count_field("requests", summary.latency.count)};
    add_tail(fields, "latency", summary.latency);
    add_tail(fields, "service time", summary.service);
    return fields;
  });
}

Sheet costs_sheet(const Analysis& analysis) {
  return by_summary({"costs", "Costs", means_caption(analysis)}, analysis, [](const Summary& summary) {
    return Fields{mean_field(heading_of(kCpuTime), summary.cpu_ms),
                  mean_field("allocation (MB/s)", summary.allocation_mb_per_s),
                  mean_field("collector CPU per GB allocated (ms)", summary.collector_cpu_ms_per_gb_allocated),
                  mean_field("pause per GB allocated (ms)", summary.pause_ms_per_gb_allocated),
                  mean_field("pause per GB surviving (ms)", summary.pause_ms_per_gb_surviving),
                  value_field("metadata (MB)", plain_cell(summary.metadata_mb.mean)),
                  mean_field(heading_of(kMemory), summary.peak_resident_mb),
                  mean_field("start-up (ms)", summary.startup_ms)};
  });
}

Sheet collector_time_sheet(const Analysis& analysis) {
  std::string caption =
      means_caption(analysis) +
      " The inlined fast paths of allocation and barriers are left out, and count as the program's. An "
      "empty part was not measured.";
  return by_summary({"collector-time", "The collector's CPU time", caption}, analysis, [](const Summary& summary) {
    auto total = [&](const char* column, int format) {
      return mean_field(column, summary.format == format ? summary.collector_cpu_ms : Estimate{});
    };
    Fields fields = {total("collector CPU (ms)", 2), total("pauses and concurrent work only, format 1 (ms)", 1)};
    for (size_t i = 0; i < kCollectorParts.size(); i++) {
      fields.push_back(mean_field(fmt::format("{} (ms)", kCollectorParts[i].name), summary.collector_parts[i]));
    }
    return fields;
  });
}

Estimate overhead_of(const Scope& scope, const Entry& entry, Measure overhead, const Metric& metric) {
  if (!scope.is_mean()) return entry.summaries[0]->*overhead;
  if (!entry.is_complete) return {};
  double mean = mean_over(entry, overhead);
  return {mean, mean * (entry.series[metric.index].margin_factor() - 1)};
}

/// Each basis has columns of its own.
Sheet overheads_sheet(const Analysis& analysis) {
  std::set<std::string> bases;
  for (const Group& group : analysis.groups()) {
    for (const Summary& summary : group.summaries) bases.insert(summary.overhead_basis);
  }
  std::string caption = "Total cost over the least cost outside collection, of any config in any heap.";
  if (bases.size() > 1) caption += " Each column has a baseline of its own, so do not compare across them.";
  auto fields_of = [&](const Scope& scope, const Entry& entry) {
    Fields fields;
    for (const std::string& basis : bases) {
      for (auto [overhead, metric] :
           {std::pair{&Summary::overhead_wall, kWallTime}, {&Summary::overhead_cpu, kCpuTime}}) {
        bool is_its = basis == entry.summaries[0]->overhead_basis;
        fields.push_back(mean_field(
            fmt::format("{} overhead{}{}", metric.name, bases.size() > 1 ? " on " : "", bases.size() > 1 ? basis : ""),
            is_its ? overhead_of(scope, entry, overhead, metric) : Estimate{}));
      }
    }
    return fields;
  };
  return by_entry({"overheads", "Lower-bound overheads", caption}, analysis.scopes(), fields_of);
}

Sheet changes_sheet(const Analysis& analysis) {
  Sheet sheet{.name = "changes",
              .title = "Changes between folders",
              .caption = fmt::format("Each config over the same in the first folder. {}", kBracketsNote),
              .name_columns = 3};
  for (const auto& [scope, before, after] : analysis.changes()) {
    Fields fields = place_fields(*scope, *after);
    fields.push_back(name_field("against", before->label));
    for (const Metric& metric : analysis.metrics()) {
      // Its baseline is not the reader's to choose.
      fields.emplace_back(ratio_field(analysis, *after, before, metric)).column.ratio_of.reset();
    }
    fields.push_back(name_field("runs before", before->summaries[0]->outcomes_text()));
    fields.push_back(name_field("runs after", after->summaries[0]->outcomes_text()));
    sheet.add(tags_of(*scope, *after), std::move(fields));
  }
  sheet.drop_empty_columns();
  return sheet;
}

Sheet minimum_heaps_sheet(const Analysis& analysis) {
  Sheet sheet{"minimum-heaps", "Minimum heaps",
              "The minimum heap in MB, found once by bisection. Sizes within 1/32 of each other may be the same."};
  const auto& minimums = analysis.results().own_minimum_heaps;
  std::set<std::string> configs;
  for (const auto& [workload, by_config] : minimums) {
    for (const auto& [config, bytes] : by_config) configs.insert(config);
  }
  for (const auto& [workload, by_config] : minimums) {
    Fields fields = {name_field("workload", workload)};
    for (const std::string& config : configs) {
      auto found = by_config.find(config);
      Sheet::Cell cell{found == by_config.end() ? "not run" : "none"};
      if (found != by_config.end() && found->second > 0) cell = plain_cell(found->second / kMegabyte);
      fields.push_back({{.name = config, .is_number = true, .config = config}, cell});
    }
    sheet.add({.workload = workload}, std::move(fields));
  }
  return sheet;
}

}  // namespace

Sheet times_sheet(const Analysis& analysis) {
  return by_summary({"times", "Times and pauses", means_caption(analysis)}, analysis, [](const Summary& summary) {
    return Fields{value_field("heap (MB)",
                              plain_cell(summary.conditions.heap_bytes > 0 ? summary.conditions.heap_bytes / kMegabyte
                                                                           : kNotMeasured)),
                  mean_field(heading_of(kWallTime), summary.wall_ms),
                  mean_field(heading_of(kTotalPause), summary.pause_total_ms),
                  mean_field(heading_of(kLongestPause), summary.pause_max_ms),
                  mean_field("throughput (%)", summary.throughput * 100),
                  count_field("collections", summary.collections.mean),
                  name_field("runs", summary.outcomes_text())};
  });
}

std::vector<Sheet> detail_sheets(const Analysis& analysis) {
  std::vector<Sheet> sheets;
  for (auto make : {changes_sheet, times_sheet, pauses_sheet, requests_sheet, costs_sheet, collector_time_sheet,
                    overheads_sheet, minimum_heaps_sheet}) {
    if (Sheet sheet = make(analysis); !sheet.rows.empty()) sheets.push_back(std::move(sheet));
  }
  return sheets;
}

std::vector<std::string> sheet_names() {
  std::vector<std::string> names = {"ranking",  "differences", "changes",        "times",     "pauses",
                                    "requests", "costs",       "collector-time", "overheads", "minimum-heaps"};
  std::ranges::transform(kMetrics, std::back_inserter(names), pivot_name);
  return names;
}

}  // namespace lab
