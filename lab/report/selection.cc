#include "lab/report/selection.h"

#include <algorithm>

#include "gc/config/input.h"

namespace lab {
namespace {

using Words = std::vector<std::string>;

void require_known(std::span<const Group> groups, std::string Group::* member, const char* noun, const Words& names) {
  std::set<std::string> known;
  for (const Group& group : groups) known.insert(group.*member);
  for (const std::string& name : names) {
    if (!known.contains(name)) throw gc::InputError(gc::unknown_choice(noun, name, {known.begin(), known.end()}));
  }
}

bool is_wanted(const Words& names, const std::string& name) {
  return names.empty() || std::ranges::count(names, name) > 0;
}

}  // namespace

Selection select(std::span<const Group> groups, const Words& workloads, const Words& heaps) {
  require_known(groups, &Group::workload, "workload", workloads);
  require_known(groups, &Group::heap, "heap", heaps);
  std::vector<std::vector<const Group*>> by_workload;
  for (const Group& group : groups) {
    if (!is_wanted(workloads, group.workload) || !is_wanted(heaps, group.heap)) continue;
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
