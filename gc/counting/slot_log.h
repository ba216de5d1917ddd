#pragma once

#include "gc/barriers/log_table.h"

namespace gc {

/// The slots that were written since the last pause, each once, with the value that it had then. The values in between
/// would each get an increment and a decrement, so they are left out (Levanoni and Petrank, 2001).
class SlotLog {
 public:
  struct Entry {
    Ref holder;
    uint32_t index;  ///< Of the slot, from the holder's start.
    Ref old_value;

    Ref& slot() const { return field<Ref>(holder, index * sizeof(Ref)); }
  };

  /// The entries are reserved for the worst case.
  SlotLog(Range heap, SideTables& tables) : table_(heap, tables), entries_(heap.size() / sizeof(Ref) * sizeof(Entry)) {}

  /// It watches the slots whose values are counted.
  LogTable& table() { return table_; }
  LogBits bits() const { return table_.bits(); }

  /// Before a write. Many threads call this at once.
  void record(Ref holder, Ref& slot) {
    if (!bits().is_unlogged(&slot)) return;
    // No thread writes the slot before the bit is cleared, so the one that clears it has read the last pause's value.
    Ref old_value = load_raw(slot);
    if (!table_.claim(&slot)) return;
    entries_.as<Entry>()[size_++] = {holder, static_cast<uint32_t>(&slot - &field<Ref>(holder, 0)), old_value};
  }

  std::span<const Entry> entries() const { return {entries_.as<Entry>(), size_}; }
  void clear() { size_ = 0; }

 private:
  LogTable table_;
  Mapping entries_;
  std::atomic<size_t> size_{0};
};

}  // namespace gc
