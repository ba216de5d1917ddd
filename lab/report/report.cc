#include "lab/report/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "gc/config/input.h"
#include "lab/files.h"
#include "lab/report/figure_data.h"
#include "lab/report/findings.h"
#include "lab/report/sources.h"
#include "lab/report/written_results.h"
#include "workloads/process.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

/// Marks a folder that holds nothing but a report, which can be made again.
constexpr const char* kReportMark = ".gclab-report";

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
h3 { margin: 2rem 0 0 }
p, li, figcaption { max-width: 54rem }
a { color: #0060a0 }
nav a { margin-right: 1rem }
summary { cursor: pointer }
table { display: block; overflow-x: auto; border-collapse: collapse; margin: 1rem 0; font-size: 14px; overflow-wrap: normal }
th, td { padding: .2rem .6rem; text-align: left; white-space: nowrap; border-bottom: 1px solid #e4e4e4 }
th { white-space: normal; vertical-align: bottom }
.number { text-align: right; font-variant-numeric: tabular-nums }
figure { margin: 0 }
figcaption, .files { color: #555 }
svg { max-width: 100%; height: auto }
</style>
)";

constexpr std::string_view kMethod = R"(<h2 id="method">Method</h2>
<ul>
<li>In an experiment each run is a fresh process, and runs are made one at a time, in shuffled rounds.
<li>Figures with ± are means with 95% Student-t intervals. Only runs that ended well are averaged.
<li>A difference is shown if its 95% Welch interval leaves out zero. Each is judged alone, so where there is none,
one in twenty is shown by chance.
<li>A pause lasts from the request to stop the first thread until the last may run again. Percentiles are by nearest
rank, over the pauses of all runs together. A HotSpot log without the tag <code>safepoint</code> lacks the time to stop.
<li>Throughput is 1 − total pause / wall time. It leaves out barriers, lazy sweeping and concurrent work, which show in
wall and CPU time.
<li>A heap's size includes any copy reserve. Side tables and the VM itself show in resident memory. jemalloc has no limit.
<li>gclab runs Java on an interpreter, which is several times slower than compiled code, so the collector's share looks
small, barriers look free, and a concurrent collector keeps up too easily. Read the pause time per GB allocated and
surviving, and the native synthetic workloads.
</ul>
)";

std::string links(std::string_view stem, std::initializer_list<std::pair<const char*, const char*>> formats) {
  std::vector<std::string> anchors;
  for (auto [ending, name] : formats) anchors.push_back(fmt::format(R"(<a href="{}.{}">{}</a>)", stem, ending, name));
  return fmt::format(R"(<span class="files">{}</span>)", fmt::join(anchors, " · "));
}

std::string figures_section(const std::vector<Figure>& figures, const fs::path& folder) {
  if (figures.empty()) return "";
  std::string html = "<h2 id=\"figures\">Figures</h2>\n";
  for (const Figure& figure : figures) {
    std::string stem = fmt::format("figures/{}", figure.name);
    std::string svg = workloads::read_text(folder / (stem + ".svg"));
    html += fmt::format("<h3>{}</h3>\n<figure><figcaption>{} {}</figcaption>\n{}</figure>\n", figure.title,
                        figure.caption, links(stem, {{"svg", "SVG"}, {"pdf", "PDF"}, {"png", "PNG"}, {"csv", "CSV"}}),
                        svg.substr(svg.find("<svg")));
  }
  return html;
}

/// A long table starts out folded.
std::string foldable(const Table& table) {
  constexpr size_t kLongestOpen = 40;
  if (table.size() <= kLongestOpen) return table.html();
  return fmt::format("<details><summary>{} rows</summary>\n{}</details>\n", table.size(), table.html());
}

std::string section(const char* title, const Table& table) {
  return table.empty() ? "" : fmt::format("<h2>{}</h2>\n{}", title, foldable(table));
}

Table workloads_table(const Results& results) {
  Table table;
  std::map<std::string, std::string> descriptions = results.descriptions;
  for (const auto& [name, bytes] : results.minimum_heaps) descriptions.try_emplace(name);
  for (const auto& [name, description] : descriptions) {
    auto minimum = results.minimum_heaps.find(name);
    table.add({text_field("workload", name), text_field("description", description),
               number_field("minimum heap MB, on " + std::string(kBaseline),
                            minimum == results.minimum_heaps.end() ? kNotMeasured : minimum->second / kMegabyte, 2)});
  }
  return results.minimum_heaps.empty() ? table.without("minimum heap MB, on " + std::string(kBaseline)) : table;
}

Table failures_table(const Results& results) {
  Table table;
  for (const Run& run : results.runs) {
    if (run.measured.outcome == Outcome::ok) continue;
    table.add({text_field("workload", run.conditions.workload), text_field("heap", run.conditions.heap),
               text_field("config", run.conditions.label()), text_field("outcome", name_of(run.measured.outcome)),
               text_field("its files", run.folder)});
  }
  return table;
}

Table provenance_table(const Results& results) {
  Table table;
  for (const auto& [fact, value] : results.provenance)
    table.add({text_field("fact", fact), text_field("value", value)});
  return table;
}

}  // namespace

Reporter::Reporter(ReportOptions options) : options_(std::move(options)) {
  if (options_.has_figures) plotter_.emplace();
}

void Reporter::write(const Results& results, const fs::path& folder) const {
  const Analysis analysis(results);
  const Findings findings = findings_of(analysis);
  const std::span<const Group> groups = analysis.groups();
  const Selection selection = select(groups, options_.workloads, options_.heaps);
  // It is written last, so the report is whole if it is there.
  fs::remove(folder / "report.html");
  fs::create_directories(folder / "tables");
  for (const std::string& name : result_file_names()) fs::remove(folder / name);
  for (const auto& [name, text] : result_files(analysis, findings)) write_file(folder / name, text);
  fmt::print("{}\n", terminal_text(analysis, findings));
  std::fflush(stdout);

  remove_figures(folder / "figures");
  std::vector<Figure> figures;
  if (plotter_) figures = plotter_->draw(figure_data(selection), folder / "figures");
  std::string html = fmt::format(
      "{0}<title>{1}</title>\n<h1>{1}</h1>\n<nav>{2}<a href=\"#tables\">Tables</a><a "
      "href=\"#method\">Method</a></nav>\n",
      kHead, escape_html(results.title), figures.empty() ? "" : "<a href=\"#figures\">Figures</a>");
  html += "<h2>Findings</h2>\n<pre>" + escape_html(terminal_text(analysis, findings)) + "</pre>\n";
  if (selection.panels.size() < groups.size()) {
    html += fmt::format(
        "<p>These findings and most figures show {} of the {} pairs of a workload and a heap, and the tables all. To "
        "choose "
        "others, give <code>gclab report</code> the options <code>--workload</code> and <code>--heap</code>.</p>\n",
        selection.panels.size(), groups.size());
  }
  html += figures_section(figures, folder);
  html += section("Workloads", workloads_table(results)) + section("Runs that failed", failures_table(results));
  html += std::string(kMethod) + section("Build and machine", provenance_table(results)) + "</html>\n";
  write_file(folder / "report.html", html);
  fmt::print("The report is {}\n", (folder / "report.html").string());
}

std::optional<std::string> report_file_in(const fs::path& folder) {
  for (const char* name : {kRunsFile, "summary.csv", "findings.md", "report.html", "figures", "tables", "runs"}) {
    if (fs::exists(folder / name)) return name;
  }
  return std::nullopt;
}

void report(const std::vector<fs::path>& sources, const fs::path& folder, const ReportOptions& options) {
  Reporter reporter(options);
  Results results = read_sources(sources);
  bool is_own = sources.size() == 1 && fs::exists(folder) && fs::equivalent(sources[0], folder);
  if (auto file = report_file_in(folder); file && !is_own && !fs::exists(folder / kReportMark)) {
    throw gc::InputError(
        fmt::format("{} holds {}, which is not overwritten; choose another folder with --out", folder.string(), *file));
  }
  FolderLock lock(folder, FolderLock::kExclusive);
  if (!lock.is_held())
    throw gc::InputError("another gclab is writing in " + folder.string() + "; choose another folder");
  if (!is_own) {
    write_file(folder / kReportMark, "");
    write_file(folder / kRunsFile, runs_csv(results.runs));
  }
  reporter.write(results, fs::canonical(folder));
}

}  // namespace lab
