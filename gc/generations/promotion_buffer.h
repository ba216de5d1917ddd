#pragma once

#include "gc/spaces/bump_space.h"
#include "gc/spaces/object_starts.h"

namespace gc {

/// Keeps one worker supplied with a piece of a space (a PLAB), which it fills with no atomics. The piece itself is
/// the caller's, so that it can stay in registers.
class PromotionBuffer {
 public:
  /// A gap that it has to leave is recorded in `starts`.
  PromotionBuffer(BufferSource& source, size_t buffer_bytes, ObjectStarts starts)
      : source_(source), untouched_(source.untouched()), buffer_bytes_(buffer_bytes), starts_(starts) {}

  /// Room for an object, from `free` if it fits, or null if the space is full.
  [[gnu::always_inline]] Address allocate(Range& free, size_t bytes) {
    if (bytes <= free.size()) [[likely]]
      return bump(free, bytes);
    if (bytes >= too_large_) return nullptr;
    Range refilled = free;
    Address place = refill(refilled, bytes);
    free = refilled;
    return place;
  }

  /// Gives up what is left of `free`.
  void retire(Range& free);

  bool was_refused() const { return too_large_ != SIZE_MAX; }
  /// The bytes of all objects, once it is retired.
  size_t filled_bytes() const { return filled_bytes_; }

 private:
  [[gnu::cold]] Address refill(Range& free, size_t bytes);
  Range claim(size_t least, size_t most);
  bool give_back(Range& free);

  BufferSource& source_;
  Address untouched_;
  size_t buffer_bytes_;
  ObjectStarts starts_;
  size_t too_large_ = SIZE_MAX;  ///< The least that the space has refused.
  size_t filled_bytes_ = 0;
};

}  // namespace gc
