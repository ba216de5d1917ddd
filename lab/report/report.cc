#include "lab/report/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "gc/config/input.h"
#include "lab/files.h"
#include "lab/report/figure_data.h"
#include "lab/report/findings.h"
#include "lab/report/sources.h"
#include "lab/report/tables.h"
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

std::string findings_section(const std::vector<Finding>& findings, const fs::path& folder) {
  std::string html = "<h2 id=\"findings\">Findings</h2>\n";
  std::string markdown;
  for (const Finding& finding : findings) {
    html += fmt::format("<p><b>{}.</b> {}</p>\n", escape_html(finding.subject), escape_html(finding.text));
    markdown += fmt::format("- **{}.** {}\n", escape_markdown(finding.subject), escape_markdown(finding.text));
  }
  write_file(folder / "findings.md", markdown);
  return html;
}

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

std::string tables_section(std::span<const Group> groups, const fs::path& folder) {
  fs::create_directories(folder / "tables");
  std::string html = "<h2 id=\"tables\">Tables</h2>\n";
  auto add = [&](const char* name, const char* title, const char* caption, const Table& table) {
    std::string stem = fmt::format("tables/{}", name);
    for (const char* ending : {".md", ".tex"}) fs::remove(folder / (stem + ending));
    if (table.empty()) return;
    write_file(folder / (stem + ".md"), table.markdown());
    write_file(folder / (stem + ".tex"), table.latex());
    html += fmt::format("<h3>{}</h3>\n<p>{} {}</p>\n{}", title, caption,
                        links(stem, {{"md", "Markdown"}, {"tex", "LaTeX"}}), foldable(table));
  };
  add("changes", "Changes between folders", "In brackets where no difference was shown.",
      change_table(changes_in(groups)));
  add("overall", "Across workloads",
      "Geometric means over the workloads that every config completed. Overheads are lower bounds.",
      overall_table(across_workloads(groups)));
  add("times", "Times and pauses", "Means with 95% intervals.", brief_table(groups));
  add("costs", "Costs", "What pauses alone do not show.", cost_table(groups));
  add("differences", "Against the best", "How much more than the least, in brackets where no difference was shown.",
      difference_table(groups));
  return html;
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
  const std::vector<Group> groups = summarise(results.runs);
  const Selection selection = select(groups, options_.workloads, options_.heaps);
  // It is written last, so the report is whole if it is there.
  fs::remove(folder / "report.html");
  write_file(folder / "summary.csv", full_table(groups).csv());
  fmt::print("{}\n", brief_table(groups).text());
  std::fflush(stdout);

  remove_figures(folder / "figures");
  std::vector<Figure> figures;
  if (plotter_) figures = plotter_->draw(figure_data(selection, changes_in(groups)), folder / "figures");
  std::string html = fmt::format(
      "{0}<title>{1}</title>\n<h1>{1}</h1>\n<nav>{2}<a href=\"#tables\">Tables</a><a "
      "href=\"#method\">Method</a></nav>\n",
      kHead, escape_html(results.title), figures.empty() ? "" : "<a href=\"#figures\">Figures</a>");
  html += findings_section(findings_of(results, groups, selection.panels), folder);
  if (selection.panels.size() < groups.size()) {
    html += fmt::format(
        "<p>These findings and most figures show {} of the {} pairs of a workload and a heap, and the tables all. To "
        "choose "
        "others, give <code>gclab report</code> the options <code>--workload</code> and <code>--heap</code>.</p>\n",
        selection.panels.size(), groups.size());
  }
  html += figures_section(figures, folder) + tables_section(groups, folder);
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
