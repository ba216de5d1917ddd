#pragma once

#include "lab/report/figures/datasets.h"

// Each of these adds the rows of some figures.

namespace lab {

/// Ratios to each baseline, and between folders.
void add_ratios(Datasets& data, const Analysis& analysis);

/// What a summary holds, and the overview.
void add_summaries(Datasets& data, const Analysis& analysis);

/// What only the runs' own files tell. Throws InputError.
void add_recordings(Datasets& data, const Analysis& analysis);

/// Results against swept options, and latency against load.
void add_sweeps(Datasets& data, const Analysis& analysis);

/// Why a summary has no figures of its pauses.
const char* why_no_pauses(const Summary& summary);

/// Calls `visit(place, summary)` for each config in each group.
void for_each_summary(const Datasets& data, const Analysis& analysis, auto visit) {
  for (const Scope& scope : analysis.scopes().first(analysis.groups().size())) {
    for (const Entry& entry : scope.entries) visit(data.place_of(scope, entry), *entry.summaries[0]);
  }
}

}  // namespace lab
