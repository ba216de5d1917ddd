#pragma once

#include "lab/report/summary.h"

namespace lab {

/// What the results show of one subject, in plain sentences.
struct Finding {
  std::string subject;
  std::string text;
};

/// Which runs failed, what changed between folders, how the configs rank across workloads, and how in each of `shown`.
std::vector<Finding> findings_of(const Results& results, std::span<const Group> groups,
                                 std::span<const Group* const> shown);

}  // namespace lab
