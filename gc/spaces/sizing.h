#pragma once

#include "gc/config/sizing_options.h"
#include "gc/heap/context.h"

namespace gc {

/// HotSpot's rule for the capacity of a space: keep its free share between two bounds. It grows at once, but shrinks
/// over several collections, so that one quiet moment does not undo the growth.
class Sizing {
 public:
  /// Throws InputError if the bounds are the wrong way round.
  Sizing(HeapContext& heap, size_t initial, size_t max);

  size_t initial() const { return initial_; }
  size_t max() const { return max_; }

  /// After a whole-heap collection: a whole number of pages, with room for `wanted` more bytes if the maximum has.
  size_t next_capacity(size_t capacity, size_t used, size_t wanted);

 private:
  /// The capacity of which `used` leaves this much free.
  size_t capacity_for(size_t used, size_t free_percent) const;

  Journal& journal_;
  const Settings& settings_;  ///< Read anew each time, since a tool may change the bounds.
  size_t initial_;
  size_t max_;
  size_t times_too_free_ = 0;
};

}  // namespace gc
