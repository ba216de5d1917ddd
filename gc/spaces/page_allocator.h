#pragma once

#include <map>
#include <set>

#include "gc/memory/mapping.h"

namespace gc {

/// Hands out runs of whole pages by best fit, lowest address first, which keeps the long runs for large objects.
class PageAllocator {
 public:
  explicit PageAllocator(Range range) { free(range); }

  /// Empty if no free run is long enough.
  Range allocate(size_t bytes) {
    auto fit = by_size_.lower_bound({bytes, nullptr});
    if (fit == by_size_.end()) return {};
    auto node = by_size_.extract(fit);
    auto [size, begin] = node.value();
    if (size == bytes) {
      begin_by_end_.erase(begin + size);
    } else {
      node.value() = {size - bytes, begin + bytes};
      by_size_.insert(std::move(node));
      begin_by_end_[begin + size] = begin + bytes;
    }
    return {begin, begin + bytes};
  }

  bool can_allocate(size_t bytes) const { return !by_size_.empty() && by_size_.rbegin()->first >= bytes; }

  void forget_free() {
    by_size_.clear();
    begin_by_end_.clear();
  }

  /// Joins `run` to the free runs on either side of it.
  void free(Range run) {
    if (run.empty()) return;
    if (auto before = begin_by_end_.find(run.begin); before != begin_by_end_.end()) run.begin = remove(before).begin;
    auto after = begin_by_end_.upper_bound(run.end);
    if (after != begin_by_end_.end() && after->second == run.end) run.end = remove(after).end;
    by_size_.emplace(run.size(), run.begin);
    begin_by_end_[run.end] = run.begin;
  }

  /// Gives the memory of all free runs back to the system.
  void release_free() const {
    for (auto [size, begin] : by_size_) release({begin, begin + size});
  }

 private:
  Range remove(std::map<Address, Address>::iterator entry) {
    Range run{entry->second, entry->first};
    by_size_.erase({run.size(), run.begin});
    begin_by_end_.erase(entry);
    return run;
  }

  std::set<std::pair<size_t, Address>> by_size_;
  std::map<Address, Address> begin_by_end_;
};

}  // namespace gc
