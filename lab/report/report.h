#pragma once

#include "lab/report/figures/plotter.h"
#include "lab/results.h"

namespace lab {

struct ReportOptions {
  bool has_figures = true;
  std::vector<std::string> workloads{};  ///< Those to show in figures; see figures/selection.h.
  std::vector<std::string> heaps{};
  std::string baseline{};         ///< The config that ratios are to, if not the best.
  std::optional<double> width{};  ///< Of figures and LaTeX tables, in points of 1/72 inch.
};

class Reporter {
 public:
  /// Throws InputError if figures are wanted and cannot be drawn.
  explicit Reporter(ReportOptions options);

  /// Throws InputError unless the baseline, if there is one, is among these configs.
  void check_baseline(const std::vector<std::string>& configs) const;

  /// Writes report_files() into `folder`, and the main findings to standard output. With `has_runs_file` it writes
  /// runs.csv too. Throws InputError, before it changes anything if one of those files is the user's.
  void write(const Results& results, const std::filesystem::path& folder, bool has_runs_file = false) const;

 private:
  ReportOptions options_;
  std::optional<Plotter> plotter_;
};

/// Every file that a report may write or remove, relative to its folder, but for runs.csv.
std::vector<std::filesystem::path> report_files();

/// Reports on folders of results, statistics files and logs. It replaces only an earlier report. Throws InputError.
void report(const std::vector<std::filesystem::path>& sources, const std::filesystem::path& folder,
            const ReportOptions& options);

}  // namespace lab
