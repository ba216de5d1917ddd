#pragma once

#include <array>
#include <unordered_map>

#include "gc/memory/side_table.h"

namespace gc {

/// Each object's reference count. Nearly all counts are small, so they have a byte each. What a count has over 255 is
/// in a hash table, so it neither wraps nor sticks.
class CountTable {
 public:
  CountTable(Range covered, SideTables& tables) : bytes_(covered, tables, "counts") {}

  size_t count_of(Ref object) const {
    auto excess = excess_.find(object);
    return byte_of(object) + (excess != excess_.end() ? excess->second : 0);
  }

  /// Returns whether the count was zero.
  bool increment(Ref object) {
    uint8_t& count = byte_of(object);
    if (count != kFull) [[likely]]
      return count++ == 0;
    excess_[object]++;
    return false;
  }

  /// Returns whether the count is now zero.
  bool decrement(Ref object) {
    uint8_t& count = byte_of(object);
    auto excess = count == kFull ? excess_.find(object) : excess_.end();
    if (excess == excess_.end()) [[likely]]
      return --count == 0;
    if (--excess->second == 0) excess_.erase(excess);
    return false;
  }

  /// Every count that is not zero must be in `range`.
  void clear(Range range) {
    bytes_.clear(range);
    excess_.clear();
  }

  void prefetch(Ref object) const { __builtin_prefetch(&byte_of(object)); }

 private:
  static constexpr uint8_t kFull = UINT8_MAX;

  uint8_t& byte_of(Ref object) const {
    return reinterpret_cast<uint8_t*>(bytes_.by_block())[static_cast<size_t>(object)];
  }

  BlockTable<std::array<uint8_t, kBlockBytes / kWordBytes>> bytes_;
  std::unordered_map<Ref, size_t> excess_;
};

}  // namespace gc
