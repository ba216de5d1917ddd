#include "lab/report/written_results.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "lab/report/tables.h"
#include "lab/report/words.h"

namespace lab {
namespace {

/// A page of 8.5 inches with margins of one.
constexpr double kDefaultWidth = 6.5 * 72;
/// Of failures, and of workloads, in findings.md.
constexpr size_t kMostDetails = 24;

std::vector<Finding> as_findings(std::span<const Verdict> verdicts) {
  std::vector<Finding> findings;
  for (const Verdict& verdict : verdicts) findings.push_back({verdict.topic, verdict.text});
  return findings;
}

/// All but the failures' details, in the order in which they are to be read.
std::vector<Finding> top_of(const Findings& findings) {
  std::vector<Finding> top = findings.alerts;
  top.push_back({"Runs", findings.scope});
  for (const auto& more : {as_findings(findings.verdicts), findings.answers, findings.warnings}) {
    top.insert(top.end(), more.begin(), more.end());
  }
  return top;
}

std::string bullets(std::span<const Finding> findings) {
  std::string text;
  for (const Finding& finding : findings) {
    text += fmt::format("- **{}.** {}\n", escape_markdown(finding.subject), escape_markdown(finding.text));
  }
  return text;
}

/// What a table must say that is read apart from the findings.
std::string cautions_of(const Analysis& analysis) {
  Words old;
  for (const Run& run : analysis.results().runs) {
    if (run.measured.format == 1) old.push_back(run.conditions.label());
  }
  std::string text =
      analysis.starved_runs() > 0 ? " The machine was too busy to trust wall time, pauses or latency." : "";
  if (old.empty() || old.size() == analysis.results().runs.size()) return text;
  return fmt::format("{} The figures of {} are in format 1, and differ in meaning from the others.", text, listed(old));
}

std::string failures_section(std::span<const Failure> failures) {
  std::string text = failures.empty() ? "" : "\n## Failures\n";
  for (const Failure& failure : failures.first(std::min(failures.size(), kMostDetails))) {
    text += fmt::format("\n**{}.** {}\n", escape_markdown(failure.folder), escape_markdown(failure.text));
    if (!failure.excerpt.empty()) text += "\n    " + boost::replace_all_copy(failure.excerpt, "\n", "\n    ") + "\n";
  }
  if (failures.size() > kMostDetails)
    text += fmt::format("\nreport.html has {} more.\n", failures.size() - kMostDetails);
  return text;
}

std::string workload_sections(const Analysis& analysis) {
  std::string text;
  size_t count = 0;
  for (const Scope& scope : analysis.scopes()) {
    if (&scope == &analysis.headline()) continue;
    if (++count > kMostDetails) return text + "\ntables/differences.md has the other workloads and heaps.\n";
    std::string verdicts = bullets(as_findings(verdicts_of(analysis, scope)));
    text += fmt::format("\n## On {}\n\n{}\n{}{}", escape_markdown(scope.title), escape_markdown(scope_sentence(scope)),
                        verdicts.empty() ? "" : "\n", verdicts);
  }
  return text;
}

}  // namespace

std::map<std::string, std::string> result_files(const Analysis& analysis, const Findings& findings,
                                                std::optional<double> width) {
  std::map<std::string, std::string> files = {{"summary.csv", summary_csv(analysis)},
                                              {"differences.csv", differences_csv(analysis)}};
  const std::string cautions = cautions_of(analysis);
  auto add = [&](Sheet sheet) {
    sheet.caption += cautions;
    files["tables/" + sheet.name + ".md"] = sheet.markdown();
    files["tables/" + sheet.name + ".tex"] = sheet.latex(width.value_or(kDefaultWidth));
  };
  const Sheet ranking = ranked_sheet(analysis, analysis.headline());
  add(ranking);
  if (analysis.scopes().size() > 1) add(all_ranked_sheet(analysis));
  std::ranges::for_each(pivot_sheets(analysis), add);
  std::ranges::for_each(detail_sheets(analysis), add);
  files["findings.md"] =
      fmt::format("{}\n## {}\n\n{}{}{}", bullets(top_of(findings)), escape_markdown(ranking.title), ranking.markdown(),
                  failures_section(findings.failures), workload_sections(analysis));
  return files;
}

std::vector<std::string> result_file_names() {
  std::vector<std::string> names = {"summary.csv", "differences.csv", "findings.md"};
  for (const std::string& sheet : sheet_names())
    names.insert(names.end(), {"tables/" + sheet + ".md", "tables/" + sheet + ".tex"});
  return names;
}

std::string terminal_text(const Analysis& analysis, const Findings& findings) {
  std::string text = times_sheet(analysis).text() + "\n";
  for (const Finding& finding : top_of(findings)) text += fmt::format("{}. {}\n", finding.subject, finding.text);
  return text;
}

}  // namespace lab
