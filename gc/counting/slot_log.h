#pragma once

#include <array>

#include "gc/spaces/block_table.h"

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

  /// Adds the size of its bitmap to `total_bytes`. The entries are reserved for the worst case.
  SlotLog(Range covered, size_t& total_bytes)
      : logged_(covered, total_bytes), entries_(covered.size() / sizeof(Ref) * sizeof(Entry)) {}

  /// Before a write. Many threads call this at once.
  void record(Ref holder, Ref& slot) {
    if ((byte_of(slot).load(std::memory_order_acquire) & bit_of(slot)) != 0) return;
    // No thread writes the slot before the bit is set, so the one that sets it has read the value from the last pause.
    Ref old_value = load(slot);
    if ((byte_of(slot).fetch_or(bit_of(slot)) & bit_of(slot)) != 0) return;
    entries_.as<Entry>()[size_++] = {holder, static_cast<uint32_t>(&slot - &field<Ref>(holder, 0)), old_value};
  }

  std::span<const Entry> entries() const { return {entries_.as<Entry>(), size_}; }

  void clear() {
    for (const Entry& entry : entries()) byte_of(entry.slot()).store(0, std::memory_order_relaxed);
    size_ = 0;
  }

 private:
  static constexpr size_t kSlotsPerByte = 8;

  static size_t number_of(const Ref& slot) { return reinterpret_cast<uintptr_t>(&slot) / sizeof(Ref); }
  static uint8_t bit_of(const Ref& slot) { return 1 << (number_of(slot) % kSlotsPerByte); }
  std::atomic_ref<uint8_t> byte_of(const Ref& slot) const {
    return std::atomic_ref(reinterpret_cast<uint8_t*>(logged_.by_block())[number_of(slot) / kSlotsPerByte]);
  }

  BlockTable<std::array<uint8_t, kBlockBytes / sizeof(Ref) / kSlotsPerByte>> logged_;
  Mapping entries_;
  std::atomic<size_t> size_{0};
};

}  // namespace gc
