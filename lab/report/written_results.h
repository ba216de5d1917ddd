#pragma once

#include "lab/report/findings.h"

namespace lab {

/// The text of summary.csv, differences.csv, findings.md and the files of tables/, by their relative paths. The width
/// is that of the LaTeX tables, in points of 1/72 inch.
std::map<std::string, std::string> result_files(const Analysis& analysis, const Findings& findings,
                                                std::optional<double> width = {});
/// Every path that result_files() may give.
std::vector<std::string> result_file_names();

std::string summary_csv(const Analysis& analysis);
std::string differences_csv(const Analysis& analysis);

/// The main table and findings, for standard output.
std::string terminal_text(const Analysis& analysis, const Findings& findings);

}  // namespace lab
