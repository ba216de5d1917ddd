#pragma once

#include "lab/report/differences.h"
#include "lab/report/metrics.h"

// How numbers and lists are written, in sentences and tables alike.

namespace lab {

using Words = std::vector<std::string>;

/// As in "a, b and c", or "a, b and 7 more", which is `most` items. Repeats are dropped.
std::string listed(const Words& items, size_t most = 4);
/// As in "1 run" and "2 runs".
std::string counted(size_t count, std::string_view noun);
/// Joins those that are not empty.
std::string sentences(Words parts);

/// As in "12.3 ± 0.4".
std::string interval_text(const Estimate& estimate);
/// As in "[1.20, 1.45]".
std::string range_text(double low, double high);
/// As in "1.11x".
std::string times_text(double ratio);
/// As in "1.11x", but "(1.02x)" if no difference was shown.
std::string ratio_text(const Difference& difference);
/// As in "copying took 1.11x as long as generational".
std::string ratio_clause(const Metric& metric, std::string_view config, std::string_view baseline, double ratio);

}  // namespace lab
