#pragma once

#include <set>

#include "gc/spaces/memory.h"

namespace gc {

/// Hands out runs of whole pages by best fit, lowest address first, which keeps the long runs for large objects.
/// Nothing is freed singly: after a collection it is told all the free runs anew.
class PageAllocator {
 public:
  explicit PageAllocator(Range range) { add_free(range); }

  /// Empty if no free run is long enough.
  Range allocate(size_t bytes) {
    auto fit = runs_.lower_bound({bytes, nullptr});
    if (fit == runs_.end()) return {};
    auto node = runs_.extract(fit);
    auto [size, begin] = node.value();
    node.value() = {size - bytes, begin + bytes};
    if (size > bytes) runs_.insert(std::move(node));
    return {begin, begin + bytes};
  }

  bool can_allocate(size_t bytes) const { return !runs_.empty() && runs_.rbegin()->first >= bytes; }

  void forget_free() { runs_.clear(); }

  void add_free(Range run) {
    if (!run.empty()) runs_.emplace(run.size(), run.begin);
  }

  /// Gives the memory of all free runs back to the system.
  void release_free() const {
    for (auto [size, begin] : runs_) release({begin, begin + size});
  }

 private:
  std::set<std::pair<size_t, Address>> runs_;
};

}  // namespace gc
