#pragma once

#include "gc/generations/old_generation.h"
#include "gc/spaces/bump_space.h"
#include "gc/spaces/sizing.h"

namespace gc {

/// An old generation that is filled from the bottom up, and only freed by compaction: Serial Old's and Parallel Old's.
class ContiguousOldGeneration final : public OldGeneration {
 public:
  ContiguousOldGeneration(HeapContext& heap, Address young, size_t initial_bytes);

  Address allocate(size_t bytes) override;
  Range claim(size_t least, size_t most) override { return promotion_room_.claim(least, most); }
  bool take_back(Range unused) override { return promotion_room_.take_back(unused); }
  Address untouched() const override { return space_.untouched(); }

  Usage usage() const override { return {space_.used().size(), space_.capacity(), reserved_.size()}; }
  Range occupied() const override { return space_.used(); }
  std::optional<size_t> hole_bytes() const override { return 0; }
  Range allocation_around(Ref object) const override { return space_.allocation_around(object); }

  void start_promotion() override { promotion_room_.reset({space_.top(), reserved_.end}); }
  void scan_cards(std::span<const uint32_t> cards, YoungEvacuator& evacuator) const override;
  bool finish_promotion() override;

  void refill_to(Address top) override;
  void resize(size_t wanted_bytes) override;

 private:
  Range fresh_pages(size_t bytes) override { return space_.fresh_pages(bytes); }
  Sizing sizing_;
  BumpSpace space_;
  BumpSpace promotion_room_;  ///< All above `space_`'s top, during a young collection.
};

}  // namespace gc
