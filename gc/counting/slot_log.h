#pragma once

#include <vector>

#include "gc/barriers/log_table.h"
#include "gc/events/pause_kind.h"
#include "gc/events/survey.h"

namespace gc {

/// A pause that brings the counts up to date from the log.
inline constexpr PauseKind kCountPause{"Count", PauseKind::Role::partial};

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

  /// One thread's latest entries.
  class Buffer {
   public:
    explicit Buffer(SlotLog& log) : log_(log), table_(log.table_) {}

    /// Before a write. Calls `logged(old_value)` for each slot that this is the first write to.
    [[gnu::always_inline]] void record(Ref holder, std::span<Ref> slots, auto logged) {
      // No thread writes a slot before its bit is cleared, so the one that clears it has read the last pause's value.
      table_.claim_each(slots, [&](Ref& slot, Ref old_value) {
        entries_[size_++] = {holder, static_cast<uint32_t>(&slot - &field<Ref>(holder, 0)), old_value};
        if (size_ == entries_.size()) flush();
        logged(old_value);
      });
    }

    void flush() {
      if (size_ == 0) return;
      std::copy_n(entries_.data(), size_, log_.entries_.as<Entry>() + log_.size_.fetch_add(size_));
      size_ = 0;
    }

   private:
    SlotLog& log_;
    const LogTable& table_;
    size_t size_ = 0;
    std::array<Entry, 64> entries_{};
  };

  /// The entries are reserved for the worst case.
  SlotLog(Range heap, SideTables& tables) : table_(heap, tables), entries_(heap.size() / sizeof(Ref) * sizeof(Entry)) {}

  /// It watches the slots whose values are counted.
  LogTable& table() { return table_; }
  const LogTable& table() const { return table_; }
  LogBits bits() const { return table_.bits(); }

  /// Any thread may ask. It lacks what the buffers hold.
  size_t size() const { return size_.load(std::memory_order_relaxed); }

  // These are for pauses.

  std::span<const Entry> entries() const { return {entries_.as<Entry>(), size_}; }
  void clear() { size_ = 0; }

  void survey(Survey& survey) const {
    std::vector<Ref> holders;
    for (const Entry& entry : entries()) holders.push_back(entry.holder);
    survey.queue("Logged slots in", holders);
  }

 private:
  LogTable table_;
  Mapping entries_;
  std::atomic<size_t> size_{0};
};

}  // namespace gc
