#pragma once

#include "gc/heap/context.h"
#include "gc/spaces/mark_bits.h"
#include "gc/spaces/object_starts.h"

namespace gc {

/// Marks the whole heap and slides the live objects down, in order. An object's new address is computed from the mark
/// bitmap, so one pass both adjusts pointers and moves objects (the Compressor: Kermany and Petrank, PLDI 2006).
class Compactor {
 public:
  explicit Compactor(HeapContext& heap);

  struct Result {
    Range filled;    ///< In the target.
    Range overflow;  ///< The objects that the target had no room for, packed right after its end.
  };

  /// `sources` holds all objects, in ascending ranges that each start on a block. The first one starts the target.
  /// Each object that ends up in the target is recorded in `starts`.
  Result collect(std::span<const Range> sources, Range target, ObjectStarts starts = {});

  /// How much the last collection found alive in one of its sources.
  size_t live_bytes(Range source) const;

  /// Takes the page faults now that collecting `source` would cause in the side tables.
  void populate_tables(Range source);

 private:
  struct Forwarding;

  Forwarding compute_addresses(std::span<const Range> sources, Range target);
  void plan_overflow(std::span<const Range> sources, Range target, Forwarding& forwarding) const;
  void move_objects(Range source, Forwarding forwarding, ObjectStarts starts) const;

  HeapContext& heap_;
  MarkTable marks_;
  BlockTable<uint32_t> block_targets_;  ///< The Ref that each block's first live word moves to.
};

}  // namespace gc
