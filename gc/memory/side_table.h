#pragma once

#include <algorithm>
#include <cstring>
#include <map>
#include <string_view>

#include "gc/memory/mapping.h"

namespace gc {

/// What a collector keeps beside the heap. Each table declares itself, and so is in the statistics.
class SideTables {
 public:
  /// `bytes` is its size for all of the heap. `name` must outlive this, as a literal does.
  void declare(std::string_view name, size_t bytes) { bytes_by_name_[name] += bytes; }
  const std::map<std::string_view, size_t>& bytes_by_name() const { return bytes_by_name_; }

 private:
  std::map<std::string_view, size_t> bytes_by_name_;
};

/// A side table with one entry, at first zero, for each 512-byte block of a range.
template <class Entry>
class BlockTable {
 public:
  BlockTable(Range covered, SideTables& tables, std::string_view name) : BlockTable(covered) {
    tables.declare(name, covered.size() / kBlockBytes * sizeof(Entry));
  }
  /// One that is no cost of the collector's.
  explicit BlockTable(Range covered)
      : memory_((covered.size() / kBlockBytes + 1) * sizeof(Entry)),
        by_block_(reinterpret_cast<Entry*>(reinterpret_cast<uintptr_t>(memory_.range().begin) -
                                           block_of(covered.begin) * sizeof(Entry))) {}

  /// Indexed by block_of(), with no base to subtract. There is a spare entry past the end.
  Entry* by_block() const { return by_block_; }

  /// The entries of the blocks that `range` touches.
  std::span<Entry> entries(Range range) const {
    return {by_block_ + block_of(range.begin), by_block_ + block_of(align_up(range.end, kBlockBytes))};
  }

  void clear(Range range) { std::memset(memory_of(range).begin, 0, memory_of(range).size()); }
  /// Clears the front of `rest`, at a unit of a Budget for each page. Returns true once none is left.
  bool clear_in_steps(Range& rest, auto& budget) {
    constexpr size_t kPagesAtOnce = 128;
    while (!rest.empty() && !budget.is_spent()) {
      size_t pages = std::min(budget.units(), kPagesAtOnce);
      Range piece{rest.begin, rest.begin + std::min(rest.size(), pages * kPageBytes)};
      clear(piece);
      rest.begin = piece.end;
      budget.spend(pages);
    }
    return rest.empty();
  }

  /// The same as bytes.
  Range memory_of(Range range) const {
    std::span<std::byte> bytes = std::as_writable_bytes(entries(range));
    return {bytes.data(), bytes.data() + bytes.size()};
  }

 private:
  Mapping memory_;
  Entry* by_block_;
};

}  // namespace gc
