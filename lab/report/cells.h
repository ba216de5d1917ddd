#pragma once

#include "lab/report/analysis.h"
#include "lab/report/sheet.h"

// The cells that several tables have.

namespace lab {

constexpr const char* kBracketsNote = "A ratio in brackets is not shown to differ from 1.";

Sheet::Field name_field(std::string column, std::string name);
Sheet::Field value_field(std::string column, Sheet::Cell cell);

Sheet::Cell plain_cell(double value);
/// As in "wall time (ms)".
std::string heading_of(const Metric& metric);
/// Of `config` to `baseline`, which may be null.
Sheet::Field ratio_field(const Analysis& analysis, const Entry& config, const Entry* baseline, const Metric& metric);

/// The fields that name a row, for a sheet with three such columns.
Sheet::Fields place_fields(const Scope& scope, const Entry& entry);
Sheet::Row tags_of(const Scope& scope, const Entry& entry);

/// The geometric mean of a figure over the entry's workloads and heaps.
double mean_over(const Entry& entry, Measure measure);

}  // namespace lab
