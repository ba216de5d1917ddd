#include "lab/report/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lab {
namespace {

using Row = Table::Row;

constexpr std::array<ComparedMeasure, 15> kMeans = {{{"wall_ms", &Summary::wall_ms},
                                                     {"cpu_ms", &Summary::cpu_ms},
                                                     {"pause_total_ms", &Summary::pause_total_ms},
                                                     {"pause_max_ms", &Summary::pause_max_ms},
                                                     {"throughput", &Summary::throughput},
                                                     {"collector_cpu_ms", &Summary::collector_cpu_ms},
                                                     {"overhead_wall", &Summary::overhead_wall},
                                                     {"overhead_cpu", &Summary::overhead_cpu},
                                                     {"pause_ms_per_gb_allocated", &Summary::pause_ms_per_gb_allocated},
                                                     {"pause_ms_per_gb_surviving", &Summary::pause_ms_per_gb_surviving},
                                                     {"startup_ms", &Summary::startup_ms},
                                                     {"startup_pause_ms", &Summary::startup_pause_ms},
                                                     {"metadata_mb", &Summary::metadata_mb},
                                                     {"peak_resident_mb", &Summary::peak_resident_mb},
                                                     {"peak_holes_percent", &Summary::peak_holes_percent}}};

void add_distribution(Row& row, const std::string& name, const Distribution& times, bool is_known) {
  row.push_back(number_field(name + "_count", is_known ? times.count : kNotMeasured, 0));
  for (auto [rank, value] : {std::pair{"min", times.min},
                             {"p25", times.p25},
                             {"p50", times.p50},
                             {"p75", times.p75},
                             {"p99", times.p99},
                             {"max", times.max}}) {
    row.push_back(number_field(fmt::format("{}_{}_ms", name, rank), value, 6));
  }
}

Table::Field interval_field(std::string column, const Estimate& estimate) {
  return number_field(std::move(column), interval_text(estimate));
}

Table::Field short_field(std::string column, double value) {
  return number_field(std::move(column), short_number(value));
}

Row conditions_fields(const Conditions& conditions) {
  return {text_field("workload", conditions.workload), number_field("heap MB", conditions.heap_bytes / kMegabyte, 1),
          text_field("config", conditions.label())};
}

/// A row for each summary: its conditions, and what `fill` adds.
Table by_summary(std::span<const Group> groups, auto fill) {
  Table table;
  for (const Group& group : groups) {
    for (const Summary& summary : group.summaries) {
      Row row = conditions_fields(summary.conditions);
      fill(row, summary, group);
      table.add(std::move(row));
    }
  }
  return table;
}

bool any_summary(std::span<const Group> groups, auto holds) {
  return std::ranges::any_of(groups, [&](const Group& group) { return std::ranges::any_of(group.summaries, holds); });
}

/// A change in percent, in brackets if no difference was shown.
Table::Field percent_field(const char* measure, const Estimate& percent) {
  std::string text = (percent.mean > 0 ? "+" : "") + interval_text(percent);
  if (!std::isfinite(percent.mean)) text = "";
  return number_field(fmt::format("{} %", measure), text.empty() || percent.is_shown() ? text : "(" + text + ")");
}

}  // namespace

std::string interval_text(const Estimate& estimate) {
  std::string mean = short_number(estimate.mean);
  if (std::isnan(estimate.margin)) return mean;
  size_t point = mean.find('.');
  return fmt::format("{} ± {:.{}f}", mean, estimate.margin, point == std::string::npos ? 0 : mean.size() - point - 1);
}

Table full_table(std::span<const Group> groups) {
  return by_summary(groups, [](Row& row, const Summary& summary, const Group&) {
    const Conditions& conditions = summary.conditions;
    row = {text_field("workload", conditions.workload), text_field("config", conditions.label()),
           number_field("heap_bytes", conditions.heap_bytes), text_field("heap", conditions.heap)};
    for (size_t i = 0; i < kOutcomeNames.size(); i++) {
      std::string column(kOutcomeNames[i]);
      std::ranges::replace(column, '-', '_');
      row.push_back(number_field(column, summary.outcomes[i]));
    }
    for (auto [name, measure] : kMeans) {
      row.push_back(number_field(fmt::format("{}_mean", name), (summary.*measure).mean, 5));
      row.push_back(number_field(fmt::format("{}_ci95", name), (summary.*measure).margin, 5));
    }
    add_distribution(row, "pause", summary.pauses, summary.has_recordings);
    add_distribution(row, "service", summary.service, summary.has_recordings);
    add_distribution(row, "latency", summary.latency, summary.has_recordings);
  });
}

Table brief_table(std::span<const Group> groups) {
  bool serves = any_summary(groups, [](const Summary& summary) { return summary.latency.count > 0; });
  return by_summary(groups, [&](Row& row, const Summary& summary, const Group&) {
    row.insert(
        row.end(),
        {interval_field("wall ms", summary.wall_ms), interval_field("paused ms", summary.pause_total_ms),
         interval_field("throughput %", summary.throughput * 100), short_field("pause p50 ms", summary.pauses.p50),
         short_field("p99 ms", summary.pauses.p99), short_field("max ms", summary.pauses.max)});
    if (serves) row.push_back(short_field("request p99 ms", summary.latency.p99));
    row.push_back(text_field("runs", summary.outcomes_text()));
  });
}

Table cost_table(std::span<const Group> groups) {
  bool warms_up = any_summary(groups, [](const Summary& summary) { return summary.startup_ms.mean >= 0; });
  return by_summary(groups, [&](Row& row, const Summary& summary, const Group&) {
    row.insert(row.end(),
               {interval_field("CPU ms", summary.cpu_ms), interval_field("collector CPU ms", summary.collector_cpu_ms),
                interval_field("paused ms per GB allocated", summary.pause_ms_per_gb_allocated),
                interval_field("per GB surviving", summary.pause_ms_per_gb_surviving),
                short_field("metadata MB", summary.metadata_mb.mean),
                interval_field("peak resident MB", summary.peak_resident_mb)});
    if (warms_up) row.push_back(interval_field("start-up ms", summary.startup_ms));
  });
}

Table difference_table(std::span<const Group> groups) {
  return by_summary(groups, [](Row& row, const Summary& summary, const Group& group) {
    for (auto [name, measure] : kComparedMeasures) {
      const Summary* best = group.best(measure);
      bool is_other = best != nullptr && best != &summary;
      row.push_back(percent_field(name, is_other ? Change{&group, best, &summary}.percent(measure) : Estimate{}));
      if (best == &summary) row.back().value = "least";
    }
  });
}

Table overall_table(std::span<const Overall> overalls) {
  Table table;
  for (const Overall& overall : overalls) {
    for (const Summary& mean : overall.means.summaries) {
      table.add({text_field("heap", overall.means.heap), text_field("config", mean.conditions.label()),
                 number_field("workloads", overall.counted.size()), interval_field("wall ms", mean.wall_ms),
                 interval_field("CPU ms", mean.cpu_ms), interval_field("overhead, wall", mean.overhead_wall),
                 interval_field("overhead, CPU", mean.overhead_cpu)});
    }
  }
  return table;
}

Table change_table(std::span<const Change> changes) {
  Table table;
  for (const Change& change : changes) {
    Row row = conditions_fields(change.after->conditions);
    for (auto [name, measure] : kComparedMeasures) row.push_back(percent_field(name, change.percent(measure)));
    row.push_back(text_field("against", change.before->conditions.source));
    table.add(std::move(row));
  }
  return table;
}

}  // namespace lab
