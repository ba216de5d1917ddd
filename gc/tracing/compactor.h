#pragma once

#include "gc/heap/context.h"
#include "gc/spaces/mark_bits.h"
#include "gc/spaces/object_starts.h"
#include "gc/threads/workers.h"

namespace gc {

/// Marks the whole heap and slides the live objects down, in order. An object's new address is computed from the mark
/// bitmap, so one pass both adjusts pointers and moves objects (the Compressor: Kermany and Petrank, PLDI 2006).
/// Several workers each take a stripe of the heap at a time, and leave the very heap that one would.
class Compactor {
 public:
  /// What the log calls marking, computing addresses, adjusting the roots and moving.
  using PhaseNames = std::array<std::string_view, 4>;
  static constexpr PhaseNames kSerialPhases = {"Phase 1: Mark live objects", "Phase 2: Compute new object addresses",
                                               "Phase 3: Adjust pointers", "Phase 4: Move objects"};

  Compactor(HeapContext& heap, Workers& workers, PhaseNames phases = kSerialPhases);
  ~Compactor();

  struct Result {
    Range filled;    ///< In the target.
    Range overflow;  ///< The objects that the target had no room for, packed right after its end.
  };

  /// `sources` holds all objects, in ascending ranges that each start on a block. The first one starts the target.
  /// Each object that ends up in the target is recorded in `starts`.
  Result collect(std::span<const Range> sources, Range target, ObjectStarts starts = {});

  // The four phases of collect().

  void mark(std::span<const Range> sources);
  Result compute_addresses(std::span<const Range> sources, Range target);
  void update_roots();
  /// Rewrites each live object's references as it moves it.
  void relocate(ObjectStarts starts = {});

  /// For a heap of equal regions. Each source is the used part of a region, or one humongous object: one of more than
  /// half a region. No other object ends up in two regions, or in one of a humongous object's. Returns the filled
  /// parts, which are of the same two kinds and leave no region free in between.
  std::vector<Range> collect_regions(std::span<const Range> sources, size_t region_bytes);

  /// How much the last collection found alive in one of its sources.
  size_t live_bytes(Range source) const;
  /// The same between the starts of two blocks of one source, in constant time.
  size_t packed_distance(Address from, Address to) const {
    return (block_targets_.by_block()[block_of(to)] - block_targets_.by_block()[block_of(from)]) * kWordBytes;
  }

  /// For the Pretoucher: the parts of its side tables that collecting `sources` writes to.
  std::vector<Range> table_pages(std::initializer_list<Range> sources) const;

 private:
  struct Forwarding;
  struct Stripe;
  class Mover;

  /// Runs the four phases, of which `plan` is the second.
  void compact(std::span<const Range> sources, ObjectStarts starts, const std::function<void()>& plan);
  std::vector<Range> compute_region_addresses(std::span<const Range> sources, size_t region_bytes);
  /// Packs the marked words of `source` together from `to` on. Returns where they end.
  Address assign_targets(Range source, Address to);
  /// Where to cut `source`, which has its targets, so that the objects before the cut end by `limit`.
  Address find_cut(Range source, Forwarding forwarding, Address limit) const;
  void plan_overflow(std::span<const Range> sources, Range target, Forwarding& forwarding) const;
  void populate_in_pieces(Range range) const;
  std::vector<Stripe> cut_into_stripes(std::span<const Range> sources, std::span<const Ref> straddlers) const;
  void adjust_straddler(const Stripe& stripe, Forwarding forwarding, ObjectStarts starts) const;
  void move_stripes(std::span<Stripe> stripes, Forwarding forwarding, ObjectStarts starts) const;
  void move_objects(Range source, const Forwarding& shared, ObjectStarts starts, Mover& move) const;

  HeapContext& heap_;
  Workers& workers_;
  PhaseNames phases_;
  MarkTable marks_;
  BlockTable<uint32_t> block_targets_;  ///< The Ref that each block's first live word moves to.
  std::vector<Ref> straddlers_;         ///< The live objects that reach from one stripe into the next.
  std::unique_ptr<Forwarding> forwarding_;
  std::vector<Range> pieces_;   ///< To be moved. The live objects of each stay neighbours.
  std::vector<Range> vacated_;  ///< By that.
};

}  // namespace gc
