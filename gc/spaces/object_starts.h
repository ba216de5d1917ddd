#pragma once

#include "gc/memory/side_table.h"

namespace gc {

/// For each block of a contiguous space, the object that its first word belongs to: where a card's scan begins.
/// A view of a BlockTable, or of none.
class ObjectStarts {
 public:
  ObjectStarts() = default;
  explicit ObjectStarts(const BlockTable<Ref>& table) : by_block_(table.by_block()) {}

  explicit operator bool() const { return by_block_ != nullptr; }

  /// Threads may record neighbours in any order. A block then gets an earlier object, from which a scan still works.
  [[gnu::always_inline]] void record(Address object, size_t bytes) const {
    // A small object claims the next block with no test of whether it reaches it: if not, a later one overwrites it.
    size_t block = block_of(object + kBlockBytes - 1);
    set(block, object);
    if (bytes > kBlockBytes) [[unlikely]] {
      while (block_start(++block) < object + bytes) set(block, object);
    }
  }

  Ref first_object(size_t block) const { return std::atomic_ref(by_block_[block]).load(std::memory_order_relaxed); }

 private:
  void set(size_t block, Address object) const {
    std::atomic_ref(by_block_[block]).store(ref_at(object), std::memory_order_relaxed);
  }

  Ref* by_block_ = nullptr;
};

}  // namespace gc
