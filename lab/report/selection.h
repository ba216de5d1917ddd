#pragma once

#include "lab/report/summary.h"

namespace lab {

/// More panels than this make a figure that fits no page.
constexpr size_t kMaxPanels = 9;

/// The groups that figures show. Tables have them all.
struct Selection {
  std::vector<const Group*> every_heap;  ///< For figures with a panel for each workload.
  std::vector<const Group*> panels;      ///< For those with one for each group.
};

/// Takes the named workloads and heaps, or with no names all. Where those are too many, it keeps the first workloads,
/// and of each as many heaps as fit, spread by size. Throws InputError for a name that no group has.
Selection select(std::span<const Group> groups, const std::vector<std::string>& workloads,
                 const std::vector<std::string>& heaps);

}  // namespace lab
