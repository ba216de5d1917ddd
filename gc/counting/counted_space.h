#pragma once

#include "gc/counting/slot_log.h"
#include "gc/counting/sticky_counts.h"
#include "gc/heap/budget.h"
#include "gc/object/slots.h"
#include "gc/spaces/immix_space.h"

namespace gc {

/// What the statistics say of each mechanism, in bytes.
enum class Figure : uint8_t {
  reclaimed_young,
  reclaimed_by_counts,
  reclaimed_by_trace,
  reclaimed_by_full,
  copied_young,
  copied_old,
  emptied_by_evacuation,
};

/// Reference counts on Immix's blocks and lines. An object is *counted* from the pause that first reaches it until it
/// is freed. Meanwhile its words are marked in the space, which keeps its lines in use, the log watches its slots, and
/// each reference in it, a referent too, is in its target's count. A young object has none of this, so it dies at no
/// cost. Only pauses and steps use the counts.
class CountedSpace {
 public:
  CountedSpace(HeapContext& heap, ImmixSpace& blocks);

  StickyCounts counts() const { return StickyCounts(counts_); }
  bool is_counted(Ref object) const { return blocks.marks().is_marked(object); }

  /// Makes an object counted. The caller sees to the increments.
  [[gnu::always_inline]] void admit(Ref object, const Type& type, size_t bytes) {
    blocks.marks().mark_words(object, bytes);
    log.table().watch_mapped(object, type.slot_map);
    if (type.extras != 0) [[unlikely]]
      watch_other_slots(object, type);
  }

  /// Before objects are admitted to a block: its parts of the tables are seldom in the cache.
  void prefetch_tables(Range block) const;

  /// Keeps a counted object until the next pause, whatever its count.
  void hold(Ref object) {
    if (counts().is_held(object)) return;
    counts().hold(object);
    held.push_back(object);
  }

  /// Runs the reference processor by `process`, and accounts for what that does with no barrier.
  void hand_over_references(const std::function<void()>& process);

  /// The caller sees to the decrements. The object's lines can be used again once their block has been swept.
  void free(Ref object, size_t bytes);

  /// Whether free() has left blocks to sweep. Any thread may ask.
  bool has_unswept_blocks() const { return has_unswept_; }
  /// Mutators may be running.
  void sweep_freed_blocks(Budget& budget);
  void sweep_block(Address begin) {
    blocks.sweep_block(begin, marked_lines(blocks.mark_table(), {begin, begin + blocks.block_bytes()}));
  }
  /// In a pause: frees the lines of the young objects that were not counted, or were copied.
  void sweep_new_blocks() {
    blocks.sweep_young();
    extent_ = blocks.used_range();
  }
  /// All counted objects lie in it. Unlike the blocks' used range, no mutator changes it.
  Range extent() const { return extent_; }

  /// After a full collection, which leaves the live objects' words marked: counts those objects afresh.
  void recount();

  /// Calls `visit(object)` for the counted objects in `range` that have a bit in `filter(block_of(object))`.
  void for_each_object(Range range, auto filter, auto visit) const {
    for (size_t block = block_of(range.begin); block < block_of(range.end); block++) {
      for (uint64_t starts = counts().starts_in(block) & filter(block); starts != 0; starts &= starts - 1) {
        visit(ref_at(block_start(block) + std::countr_zero(starts) * kWordBytes));
      }
    }
  }

  /// In a pause: what the program has allocated since the last call.
  size_t take_young_bytes();
  void add_to(Figure figure, size_t bytes);

  /// For the verifier.
  const char* check_slot(const Ref& slot) const;

  ImmixSpace& blocks;
  SlotLog log;
  std::vector<Ref> held;

 private:
  void watch_other_slots(Ref object, const Type& type);
  size_t number_of(Address address) const { return (address - blocks.range().begin) >> blocks.block_shift(); }

  HeapContext& heap_;
  StickyCounts::Table counts_;
  Range extent_;
  size_t allocated_at_pause_ = 0;
  std::vector<Address> unswept_;
  std::vector<bool> is_unswept_;  ///< By block.
  std::atomic<bool> has_unswept_{false};
};

}  // namespace gc
