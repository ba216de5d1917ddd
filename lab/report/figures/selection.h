#pragma once

#include "lab/report/analysis.h"
#include "lab/report/figures/kinds.h"

namespace lab {

/// Some workloads and heaps, by name. With no names it is all of them.
struct Filter {
  std::vector<std::string> workloads{};
  std::vector<std::string> heaps{};
};

/// Every workload and heap, in the experiment's order.
Filter all_names(const Analysis& analysis);

/// With the names as the results spell them. Throws InputError for one that they lack.
Filter checked(const Analysis& analysis, Filter filter);

/// What figures show. Tables have everything.
struct Selection {
  std::array<std::vector<size_t>, kReachNames.size()> scopes{};  ///< By reach, as indices of Analysis::scopes().
  bool is_partial = false;                                       ///< Whether a figure of panels lacks a chosen group.

  auto& operator[](Reach reach) { return scopes[static_cast<size_t>(reach)]; }
  const auto& operator[](Reach reach) const { return scopes[static_cast<size_t>(reach)]; }
};

/// Where the groups are too many, it keeps the first workloads, and of each as many heaps as fit, spread by size.
Selection select(const Analysis& analysis, const Filter& filter);

}  // namespace lab
