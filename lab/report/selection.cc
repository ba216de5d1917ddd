#include "lab/report/selection.h"

#include <algorithm>

#include "gc/config/names.h"

namespace lab {
namespace {

using Words = std::vector<std::string>;

/// The names as the results spell them.
Words known_names(std::span<const Group> groups, std::string Group::* member, const char* noun, Words names) {
  std::set<std::string> known;
  for (const Group& group : groups) known.insert(group.*member);
  for (std::string& name : names) name = gc::choose_named(noun, known, name);
  return names;
}

bool is_wanted(const Words& names, const std::string& name) {
  return names.empty() || std::ranges::count(names, name) > 0;
}

}  // namespace

Selection select(std::span<const Group> groups, const Words& workloads, const Words& heaps) {
  const Words wanted_workloads = known_names(groups, &Group::workload, "workload", workloads);
  const Words wanted_heaps = known_names(groups, &Group::heap, "heap", heaps);
  std::vector<std::vector<const Group*>> by_workload;
  for (const Group& group : groups) {
    if (!is_wanted(wanted_workloads, group.workload) || !is_wanted(wanted_heaps, group.heap)) continue;
    if (by_workload.empty() || by_workload.back()[0]->workload != group.workload) by_workload.emplace_back();
    by_workload.back().push_back(&group);
  }
  by_workload.resize(std::min(by_workload.size(), kMaxPanels));

  Selection selection;
  for (auto& own : by_workload) {
    std::ranges::sort(own, {}, [](const Group* group) { return group->summaries[0].conditions.heap_bytes; });
    std::ranges::copy(own, std::back_inserter(selection.every_heap));
    size_t count = std::min(own.size(), kMaxPanels / by_workload.size());
    for (size_t i = 0; i < count; i++) selection.panels.push_back(own[(2 * i + 1) * own.size() / (2 * count)]);
  }
  return selection;
}

}  // namespace lab
