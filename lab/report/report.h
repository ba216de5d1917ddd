#pragma once

#include "lab/report/figures.h"
#include "lab/results.h"

namespace lab {

struct ReportOptions {
  bool has_figures = true;
  std::vector<std::string> workloads{};  ///< Those to show in figures; see selection.h.
  std::vector<std::string> heaps{};
};

class Reporter {
 public:
  /// Throws InputError if figures are wanted and cannot be drawn.
  explicit Reporter(ReportOptions options);

  /// Writes summary.csv, findings.md, tables/, figures/ and the self-contained report.html into `folder`, and the main
  /// table to standard output. Throws InputError.
  void write(const Results& results, const std::filesystem::path& folder) const;

 private:
  ReportOptions options_;
  std::optional<Plotter> plotter_;
};

/// The name of something in the folder that a report would replace.
std::optional<std::string> report_file_in(const std::filesystem::path& folder);

/// Reports on folders of results, statistics files and logs. It replaces only an earlier report. Throws InputError.
void report(const std::vector<std::filesystem::path>& sources, const std::filesystem::path& folder,
            const ReportOptions& options);

}  // namespace lab
