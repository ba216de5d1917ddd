#pragma once

#include "gc/barriers/cards.h"
#include "gc/barriers/log_table.h"
#include "gc/events/survey.h"
#include "gc/heap/barriers.h"
#include "gc/heap/context.h"
#include "gc/object/slots.h"
#include "gc/spaces/mark_bits.h"

namespace gc {

/// The slots of old objects that were written since the last collection, in a heap where an object is old if its words
/// are marked.
///
/// Each collection sets the log bits of all marked words. The field-logging barrier clears a slot's bit at the first
/// write, and dirties its card. So the written slots are those with a mark but no log bit, and the cards say where to
/// look. There is no buffer to fill, and no object has to be parsed.
class RememberedSlots {
 public:
  RememberedSlots(HeapContext& heap, const MarkTable& marks);

  LogBits log_bits() const { return log_.bits(); }
  Range memory_of(Range range) const { return log_.memory_of(range); }
  std::unique_ptr<SlowPaths> new_slow_paths() const;

  /// Before a young collection marks anything: empties the set, whose slots are in `range`, into a list for trace().
  /// Returns how many there are.
  size_t take(Range range);
  /// Has the workers of a ParallelTracer trace from each.
  void trace(auto& tracer) const {
    tracer.trace_tasks((taken_.size() + kGroupsPerTask - 1) / kGroupsPerTask, [this](auto& worker, size_t task) {
      std::span<const Group> rest = std::span(taken_).subspan(task * kGroupsPerTask);
      std::span<const Group> groups = rest.first(std::min(rest.size(), kGroupsPerTask));
      for (Group group : groups) __builtin_prefetch(group.begin + std::countr_zero(group.slots) * sizeof(Ref));
      worker.trace_fields([groups](auto visit) {
        for (Group group : groups) for_each_mapped_slot(ref_at(group.begin), group.slots, visit);
      });
    });
  }

  /// Logs the next write to each marked word in `range`, and to no other.
  void watch_marked(Range range);
  /// For when the marks there are about to be cleared.
  void forget(Range range);

  /// Whether a slot is old and its object young, and the set does not have it.
  bool misses(const Ref& slot) const;
  void survey(Survey& survey, Range range) const;

 private:
  /// Written slots that lie near each other.
  struct Group {
    Address begin;
    uint64_t slots;  ///< Bit i stands for the slot at offset 4i.
  };

  static constexpr size_t kGroupsPerTask = 64;

  void list(Range range, std::vector<Group>& groups) const;

  const TypeTable& types_;
  const MarkTable& marks_;
  LogTable log_;
  Cards cards_;
  std::vector<Group> taken_;
};

}  // namespace gc
