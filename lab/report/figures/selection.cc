#include "lab/report/figures/selection.h"

#include <algorithm>

#include "gc/config/names.h"

namespace lab {
namespace {

using Indices = std::vector<size_t>;

/// More panels than this make a figure that fits no page.
constexpr size_t kMaxPanels = 9;

bool is_wanted(const std::vector<std::string>& names, const std::string& name) {
  return names.empty() || std::ranges::count(names, name) > 0;
}

const Conditions& conditions_of(const Group& group) { return group.summaries[0].conditions; }

/// The chosen groups of each workload, from the smallest heap up.
std::vector<Indices> by_workload(std::span<const Group> groups, const Filter& filter) {
  std::vector<Indices> workloads;
  for (size_t i = 0; i < groups.size(); i++) {
    if (!is_wanted(filter.workloads, groups[i].workload) || !is_wanted(filter.heaps, groups[i].heap)) continue;
    if (workloads.empty() || groups[workloads.back()[0]].workload != groups[i].workload) workloads.emplace_back();
    workloads.back().push_back(i);
  }
  for (Indices& own : workloads) {
    std::ranges::sort(own, {}, [&](size_t i) { return std::pair(conditions_of(groups[i]).heap_bytes, i); });
  }
  return workloads;
}

Indices variants_of(std::span<const Group> groups, const Filter& filter) {
  std::set<std::string> bases;
  for (const Group& group : groups) {
    if (is_wanted(filter.workloads, group.workload)) bases.insert(conditions_of(group).base_workload());
  }
  Indices variants;
  for (size_t i = 0; i < groups.size(); i++) {
    if (is_wanted(filter.heaps, groups[i].heap) && bases.contains(conditions_of(groups[i]).base_workload())) {
      variants.push_back(i);
    }
  }
  return variants;
}

Indices means_of(const Analysis& analysis, const Filter& filter) {
  Indices means;
  for (size_t i = analysis.groups().size(); i < analysis.scopes().size() && filter.workloads.size() != 1; i++) {
    const std::string& heap = analysis.scopes()[i].heap;
    if (heap != kAll && is_wanted(filter.heaps, heap)) means.push_back(i);
  }
  return means;
}

}  // namespace

Filter all_names(const Analysis& analysis) {
  Filter all;
  for (const Group& group : analysis.groups()) {
    if (all.workloads.empty() || all.workloads.back() != group.workload) all.workloads.push_back(group.workload);
    if (std::ranges::count(all.heaps, group.heap) == 0) all.heaps.push_back(group.heap);
  }
  return all;
}

Filter checked(const Analysis& analysis, Filter filter) {
  const Filter all = all_names(analysis);
  for (std::string& name : filter.workloads) name = gc::choose_named("workload", all.workloads, name);
  for (std::string& name : filter.heaps) name = gc::choose_named("heap", all.heaps, name);
  return filter;
}

Selection select(const Analysis& analysis, const Filter& filter) {
  Selection selection;
  selection[Reach::variants] = variants_of(analysis.groups(), filter);
  selection[Reach::means] = means_of(analysis, filter);
  if (filter.workloads.empty()) selection[Reach::heaps] = selection[Reach::means];

  std::vector<Indices> workloads = by_workload(analysis.groups(), filter);
  selection.is_partial = workloads.size() > kMaxPanels;
  workloads.resize(std::min(workloads.size(), kMaxPanels));
  for (const Indices& own : workloads) {
    selection[Reach::workloads].push_back(own[own.size() / 2]);
    std::ranges::copy(own, std::back_inserter(selection[Reach::heaps]));
    size_t count = std::min(own.size(), kMaxPanels / workloads.size());
    for (size_t i = 0; i < count; i++) selection[Reach::panels].push_back(own[(2 * i + 1) * own.size() / (2 * count)]);
    selection.is_partial |= count < own.size();
  }

  if (filter.workloads.size() != 1 && filter.heaps.size() != 1) {
    selection[Reach::scope].push_back(&analysis.headline() - analysis.scopes().data());
  } else if (!workloads.empty()) {
    selection[Reach::scope].push_back(selection[selection[Reach::means].empty() ? Reach::workloads : Reach::means][0]);
  }
  return selection;
}

}  // namespace lab
