#include "lab/report/report.h"

#include <fmt/format.h>

#include "gc/config/names.h"
#include "lab/files.h"
#include "lab/own_files.h"
#include "lab/report/exports.h"
#include "lab/report/figures/figure_data.h"
#include "lab/report/page/page.h"
#include "lab/report/sources.h"
#include "lab/report/written_results.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPageFile = "report.html";

fs::path figure_file(const FigureKind& figure, std::string_view ending) {
  return fmt::format("figures/{}{}", figure.name, ending);
}

void write_all(const auto& texts, const fs::path& folder) {
  for (const auto& [file, text] : texts) {
    fs::create_directories((folder / file).parent_path());
    write_file(folder / file, text);
  }
}

FileTexts figure_tables(const Datasets& data, const Selection& selection) {
  FileTexts tables;
  for (const FigureKind& figure : kFigures) {
    if (Table table = data.table(figure, selection); !table.empty()) tables[figure_file(figure, ".csv")] = table.csv();
  }
  return tables;
}

}  // namespace

Reporter::Reporter(ReportOptions options) : options_(std::move(options)) {
  if (options_.has_figures) plotter_.emplace(options_.width.value_or(kDefaultFigureWidth));
}

void Reporter::check_baseline(const std::vector<std::string>& configs) const {
  if (options_.baseline.empty() || gc::find_named(configs, options_.baseline) != nullptr) return;
  throw gc::InputError("--baseline: " + gc::unknown_choice("config", options_.baseline, configs));
}

void Reporter::write(const Results& results, const fs::path& folder, bool has_runs_file) const {
  std::vector<fs::path> files = report_files();
  if (has_runs_file) files.emplace_back(kRunsFile);
  OwnFiles own(folder, files);
  const Analysis analysis(results, options_.baseline);
  const Filter filter = checked(analysis, {options_.workloads, options_.heaps});
  const Findings findings = findings_of(analysis);

  own.begin_writing();
  for (const fs::path& file : files) fs::remove(folder / file);
  if (has_runs_file) write_file(folder / kRunsFile, runs_csv(results.runs));
  write_all(result_files(analysis, findings, options_.width), folder);
  write_exports(results, folder);
  fmt::print("{}\n", terminal_text(analysis, findings));
  std::fflush(stdout);

  Datasets data(analysis);
  add_ratios(data, analysis);
  if (plotter_) {
    for (auto add : {add_summaries, add_sweeps, add_recordings}) add(data, analysis);
    const FileTexts tables = figure_tables(data, select(analysis, filter));
    write_all(plotter_->draw(tables), folder);
    write_all(tables, folder);
  }
  // It is removed first and written last, so the report is whole if it is there.
  write_file(folder / kPageFile, page_html({analysis, findings, data, filter, folder, plotter_.has_value(),
                                            options_.width.value_or(kDefaultFigureWidth)}));
  fmt::print("The report is {}\n", (folder / kPageFile).string());
}

std::vector<fs::path> report_files() {
  std::vector<fs::path> files = {kPageFile};
  for (const std::string& name : result_file_names()) files.emplace_back(name);
  files.insert(files.end(), kExportFiles.begin(), kExportFiles.end());
  for (const FigureKind& figure : kFigures) {
    files.push_back(figure_file(figure, ".csv"));
    for (const char* format : kPictureFormats) files.push_back(figure_file(figure, format));
  }
  return files;
}

void report(const std::vector<fs::path>& sources, const fs::path& folder, const ReportOptions& options) {
  const Reporter reporter(options);
  const Results results = read_sources(sources);
  const bool is_own = sources.size() == 1 && fs::exists(folder) && fs::equivalent(sources[0], folder);
  if (!is_own && is_taken(folder / kManifestFile)) refuse_to_overwrite(folder, kManifestFile);
  const FolderLock lock(folder, FolderLock::kExclusive);
  if (!lock.is_held()) {
    throw gc::InputError("another gclab is writing in " + folder.string() + "; choose another folder");
  }
  reporter.write(results, fs::canonical(folder), !is_own);
}

}  // namespace lab
