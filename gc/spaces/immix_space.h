#pragma once

#include "gc/config/option.h"
#include "gc/spaces/block_space.h"
#include "gc/spaces/mark_bits.h"

namespace gc {

inline constexpr Option kHeadroomPercent{.name = "headroom_percent",
                                         .type = OptionType::number,
                                         .max = 50,
                                         .standard = 2.5,
                                         .help = "The share of the heap that is kept free to evacuate into.",
                                         .alias = "ImmixHeadroomPercent"};

/// What is alive in a block, by a bitmap in which every word of each live object is marked. A line's mark is 16 bits
/// of that.
BlockUse marked_lines(const MarkTable& marks, Range block);

/// What a trace does with the objects that it reaches in a block.
enum class Fate : uint8_t {
  skip,      ///< They count as alive already.
  mark,      ///< They stay where they are.
  evacuate,  ///< All move, so far.
  either,    ///< Some may move, and some stay.
};

/// The fate of each block. As a tracer's Condemned it is small enough to stay in registers.
struct Fates {
  Fate* by_block;
  unsigned shift;  ///< A Ref, shifted right by this, is its block's number.

  std::atomic_ref<Fate> entry(Ref object) const {
    return std::atomic_ref(by_block[static_cast<size_t>(object) >> shift]);
  }
  Fate of(Ref object) const { return entry(object).load(std::memory_order_relaxed); }
  void set(Ref object, Fate fate) const { entry(object).store(fate, std::memory_order_relaxed); }
  bool contains(Ref object) const { return of(object) != Fate::skip; }
};

/// A BlockSpace that is collected by tracing: it has the marks, and picks the blocks to evacuate.
class ImmixSpace : public BlockSpace {
 public:
  /// A helper may leave its block nearly empty, so one may join an evacuation for each so many free blocks.
  static constexpr size_t kBlocksPerHelper = 8;

  /// The whole blocks that mutators may fill.
  static size_t bytes_without_headroom(size_t heap_bytes, double headroom_percent);

  ImmixSpace(HeapContext& heap, Range range, size_t capacity);

  MarkBits marks() const { return MarkBits(marks_); }
  const MarkTable& mark_table() const { return marks_; }
  Fates fates() const;
  /// The free blocks that mutators cannot have.
  size_t headroom_bytes() const { return range().size() - std::max(occupied_bytes(), capacity()); }

  /// Clears the marks, for every word of each live object to be marked.
  MarkBits start_marking();
  /// The same for an ImmixTracer, which also needs the fates. It condemns every block. The candidates are to be
  /// evacuated.
  void start_whole_trace();
  /// Keeps the marks, and condemns the blocks that have new objects. Those are to leave the young blocks.
  void start_young_trace();
  /// Whether it is in a candidate, and may move.
  bool should_evacuate(Ref object, size_t bytes) const {
    Address start = address_of(object);
    if (block(start).pins != 0) return false;
    return is_large(bytes) ? start < chosen_run_.end && chosen_run_.begin < start + bytes : block(start).is_candidate;
  }

  // After a trace.
  void sweep_whole();
  /// Returns the blocks that have more marks than at their last sweep.
  std::vector<Address> sweep_young();

  // Just after a sweep, these may pick the candidates, the blocks that the next whole trace evacuates.

  /// The most fragmented blocks, as many as the headroom is sure to take in. Nothing is allocated in them meanwhile.
  /// None if an object of this size would then find no room. To withhold `useless_hole_bytes` costs nothing.
  void choose_for_next_collection(size_t wanted_bytes, size_t useless_hole_bytes = 0);
  /// The emptiest blocks, as many as free blocks of so many bytes are sure to take in.
  void choose_emptiest(size_t room_bytes);
  /// The emptiest blocks, as many as the holes of the others are likely to take in. The trace must follow at once.
  void choose_to_fill_holes();
  /// The emptiest run of blocks that would hold an object of this size. The trace must follow at once.
  void choose_run(size_t bytes);
  /// The blocks that are being cleared for a large object. No copy may go there.
  Range chosen_run() const { return chosen_run_; }

  /// From `object` on, unless that is known to be free.
  Range allocation_around(Ref object) const;

 private:
  size_t sure_fill() const;
  std::vector<Address> rank_blocks(auto gain_of) const;
  std::vector<Address> emptiest_blocks() const;
  /// Makes candidates of blocks in that order, while their objects fit in free blocks of `room_bytes`.
  void choose_first(std::span<const Address> ranked, size_t room_bytes, size_t most_hole_bytes);
  BlockUse end_trace(Range block) const;

  MarkTable marks_;
  Mapping fates_;
  Range chosen_run_;
};

}  // namespace gc
