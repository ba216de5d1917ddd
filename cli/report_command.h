#pragma once

#include "cli/arguments.h"
#include "lab/report/report.h"

// What the commands that end with a report have in common.

namespace cli {

/// Adds the options that shape a report.
std::vector<Option> with_report_options(std::vector<Option> options);

/// Both throw InputError.
lab::ReportOptions report_options(const Arguments& arguments);
std::filesystem::path out_folder(const Arguments& arguments);

}  // namespace cli
