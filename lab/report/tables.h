#pragma once

#include "lab/report/analysis.h"
#include "lab/report/sheet.h"

// The tables for people. None that is returned in a list is empty.

namespace lab {

/// The configs of a scope, best first, with each metric's value and its ratio to Analysis::reference().
Sheet ranked_sheet(const Analysis& analysis, const Scope& scope);
/// The same for every scope, one after another.
Sheet all_ranked_sheet(const Analysis& analysis);

/// One for each metric, with a row for each workload and a column for each config. With a baseline they hold ratios.
std::vector<Sheet> pivot_sheets(const Analysis& analysis);
/// As in "wall-time".
std::string pivot_name(const Metric& metric);

/// Wall time, pauses and outcomes, for each workload, heap and config.
Sheet times_sheet(const Analysis& analysis);
/// That, and the others that have data: changes, percentiles, costs, collector time, overheads and minimum heaps.
std::vector<Sheet> detail_sheets(const Analysis& analysis);

/// Of every sheet that there may be.
std::vector<std::string> sheet_names();

}  // namespace lab
