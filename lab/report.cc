#include "lab/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "lab/files.h"
#include "lab/minimum_heap.h"
#include "workloads/process.h"

namespace lab {
namespace {

constexpr std::string_view kStyle = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
table { display: block; overflow-x: auto; border-collapse: collapse; margin: 1rem 0; font-size: 14px }
th, td { padding: .2rem .6rem; text-align: left; white-space: nowrap; border-bottom: 1px solid #e4e4e4 }
th { white-space: normal; vertical-align: bottom }
.number { text-align: right; font-variant-numeric: tabular-nums }
figure { margin: 1.5rem 0 }
svg { max-width: 100%; height: auto }
)";

constexpr std::string_view kMethod = R"(<h2>Method</h2>
<ul>
<li>Each run is a fresh process. Runs were made one at a time, in shuffled rounds.
<li>Figures with ± are means with 95% Student-t intervals. Only runs that ended well are averaged.
<li>A pause lasts from the request to stop the first thread until the last may run again. Pause percentiles (p50, p99,
max) are by nearest rank, over the pauses of all those runs together.
<li>Throughput is 1 − total pause / wall time. It leaves out barriers, lazy sweeping and concurrent work, which show in
wall and CPU time.
<li>A heap's size includes any copy reserve. Side tables and the VM itself show in resident memory.
<li>Java workloads run on an interpreter, which is several times slower than compiled code, so the collector's share
looks small and barriers look free. Read their pause time per GB allocated, and the native synthetic workloads.
</ul>
)";

std::vector<std::span<const Summary>> by_workload(std::span<const Summary> summaries) {
  std::vector<std::span<const Summary>> groups;
  for (auto first = summaries.begin(); first != summaries.end(); first += groups.back().size()) {
    auto differs = [&](const Summary& other) { return other.conditions.workload != first->conditions.workload; };
    groups.emplace_back(first, std::find_if(first, summaries.end(), differs));
  }
  return groups;
}

std::string inline_figure(const std::filesystem::path& file) {
  std::string svg = workloads::read_text(file);
  return fmt::format("<figure>{}</figure>\n", svg.substr(svg.find("<svg")));
}

std::string workload_section(const Results& results, std::span<const Summary> summaries,
                             const std::vector<std::filesystem::path>& figures) {
  const std::string& name = summaries[0].conditions.workload;
  std::string html = fmt::format("<h2>{}</h2>\n", escape_html(name));
  if (auto description = results.descriptions.find(name); description != results.descriptions.end()) {
    html += fmt::format("<p>{}</p>\n", escape_html(description->second));
  }
  if (auto minimum = results.minimum_heaps.find(name); minimum != results.minimum_heaps.end()) {
    html += fmt::format("<p>Its minimum heap, on {}, is {:.2f} MB.</p>\n", kBaseline, minimum->second / 1048576.0);
  }
  html += brief_table(summaries).without("workload").html();
  for (const std::filesystem::path& figure : figures) html += inline_figure(figure);
  return html + cost_table(summaries).html();
}

std::string failures_section(const Results& results) {
  Table table;
  for (const Run& run : results.runs) {
    if (run.measured.outcome == Outcome::ok) continue;
    table.add({text_field("workload", run.conditions.workload), text_field("heap", run.conditions.heap),
               text_field("config", run.conditions.config), text_field("outcome", name_of(run.measured.outcome)),
               text_field("its files", run.folder)});
  }
  return table.empty() ? "" : "<h2>Runs that failed</h2>\n" + table.html();
}

std::string provenance_section(const Results& results) {
  Table table;
  for (const auto& [fact, value] : results.provenance)
    table.add({text_field("fact", fact), text_field("value", value)});
  return table.empty() ? "" : "<h2>Build and machine</h2>\n" + table.html();
}

}  // namespace

void write_report(const Results& results, std::span<const Summary> summaries, const Plotter& plotter) {
  write_file(results.folder / "summary.csv", full_table(summaries).csv());
  auto workloads = by_workload(summaries);
  auto figures = plotter.draw(workloads, results.folder / "figures");

  auto completed = std::ranges::count(results.runs, Outcome::ok, [](const Run& run) { return run.measured.outcome; });
  std::string html = fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
<p>{2} of {3} runs ended well.</p>
)",
                                 escape_html(results.title), kStyle, completed, results.runs.size());
  for (size_t i = 0; i < workloads.size(); i++) html += workload_section(results, workloads[i], figures[i]);
  html += failures_section(results) + std::string(kMethod) + provenance_section(results) + "</html>\n";
  write_file(results.folder / "report.html", html);
}

}  // namespace lab
