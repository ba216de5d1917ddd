#include "gc/config/registry.h"

#include <algorithm>

#include "gc/config/common_options.h"

namespace gc {
namespace {

std::vector<CollectorInfo>& registry() {
  // Never destroyed: other threads may still be running while the process exits.
  static auto& all = *new std::vector<CollectorInfo>;
  return all;
}

}  // namespace

const std::vector<CollectorInfo>& collectors() { return registry(); }

const CollectorInfo* find_collector(std::string_view name) {
  auto found = std::ranges::find(registry(), name, &CollectorInfo::name);
  return found == registry().end() ? nullptr : &*found;
}

std::vector<std::string> collector_names() {
  std::vector<std::string> names;
  for (const CollectorInfo& info : registry()) names.emplace_back(info.name);
  return names;
}

void register_collector(CollectorInfo info) {
  info.options.insert(info.options.end(), kCommonOptions.begin(), kCommonOptions.end());
  auto place = std::ranges::upper_bound(registry(), info.name, {}, &CollectorInfo::name);
  registry().insert(place, std::move(info));
}

}  // namespace gc
