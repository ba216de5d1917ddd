#pragma once

#include <array>

#include "gc/heap/fast_paths.h"
#include "gc/memory/side_table.h"

namespace gc {

/// The bits of a logging barrier, which lets only the first write to a slot, or to an object, take the slow path.
/// A `place` is that slot's or that object's address.
class LogTable {
 public:
  LogTable(Range heap, SideTables& tables) : table_(heap, tables, "log bits") {}

  LogBits bits() const { return {reinterpret_cast<uint64_t*>(table_.by_block())}; }

  /// For the slow path. Of the threads that call it for one place, one gets true.
  bool claim(const void* place) const {
    return (std::atomic_ref(bits().word_of(place)).fetch_and(~LogBits::bit_of(place)) & LogBits::bit_of(place)) != 0;
  }

  // These are for one thread in a pause.

  /// Has the next write logged.
  void watch(const void* place) const { bits().word_of(place) |= LogBits::bit_of(place); }
  void unwatch(const void* place) const { bits().word_of(place) &= ~LogBits::bit_of(place); }
  void unwatch(Range blocks) { table_.clear(blocks); }

  Range memory_of(Range range) const { return table_.memory_of(range); }

 private:
  BlockTable<std::array<uint64_t, kBlockBytes / sizeof(Ref) / 64>> table_;
};

}  // namespace gc
