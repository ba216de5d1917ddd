#pragma once

#include <span>
#include <vector>

#include "gc/base/ref.h"

namespace gc {

/// The slots in other old regions that may point into one region. It holds slots and not cards, so that evacuating the
/// region costs in proportion to what points at it, even if that is spread over every card of the heap.
class RememberedSet {
 public:
  /// Sources are listed by chunk, a piece of a region in which 16 bits number a slot.
  using SlotNumber = uint16_t;
  static constexpr size_t kMaxChunkBytes = (size_t{1} << 16) * sizeof(Ref);

  struct Source {
    Ref* chunk;
    /// That of the chunk's region when the slots were found. Once that has changed, they may not even be slots.
    uint32_t epoch;
    std::vector<SlotNumber> slots;  ///< Ascending.
  };

  /// `slots` ascend. Those that it has already are not added again.
  void add(Ref* chunk, uint32_t epoch, std::span<const SlotNumber> slots);
  bool contains(Ref* chunk, uint32_t epoch, SlotNumber slot) const;

  std::span<const Source> sources() const { return sources_; }
  size_t size() const { return size_; }
  size_t memory_bytes() const { return sources_.size() * sizeof(Source) + size_ * sizeof(SlotNumber); }

 private:
  std::vector<Source> sources_;  ///< In address order.
  size_t size_ = 0;
};

}  // namespace gc
