#pragma once

#include "lab/figures.h"

namespace lab {

/// Writes summary.csv, figures/ and the self-contained report.html into the results' folder. Throws InputError.
void write_report(const Results& results, std::span<const Summary> summaries, const Plotter& plotter);

}  // namespace lab
