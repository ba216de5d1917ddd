#pragma once

#include "gc/barriers/log_table.h"
#include "gc/counting/count_table.h"
#include "gc/heap/context.h"
#include "gc/object/slots.h"
#include "gc/spaces/mark_bits.h"
#include "gc/tracing/edge_stack.h"

namespace gc {

/// Applies increments and decrements. An object's own references are counted exactly while its count is above zero,
/// so a count that leaves zero increments the object's children, and one that reaches zero decrements them. Those
/// objects are also marked in a bitmap, by which the space sweeps.
///
/// Roots and the referents of reference objects are not counted as they change. An object that they keep alive is
/// *held*: it has one count, which the next pause takes back. That is what the Counter does as a Tracer.
class Counter final : public Tracer {
 public:
  /// `log` is to watch the slots whose values are counted.
  Counter(HeapContext& heap, MarkBits marks, LogTable& log);

  /// False for an object that is new since the last pause.
  bool is_counted(Ref object) const { return marks_.is_marked(object); }
  size_t count_of(Ref object) const { return counts_.count_of(object); }

  /// These take null too. Their effects on other objects wait for the next apply_...() of the same kind.
  void increment(Ref object) { pending_.push_if(object != Ref::null, object); }
  void decrement(Ref object) { pending_.push_if(object != Ref::null, object); }
  void apply_increments();
  /// Returns how many objects died.
  size_t apply_decrements();

  /// Starts a pause. Returns what the last one held, for the caller to decrement.
  std::vector<Ref> take_held();
  /// Sets all counts to zero. The caller clears the marks.
  void forget_counts();

  void visit(std::span<Ref> roots) override;
  void trace_field(Ref& slot) override { visit({&slot, 1}); }
  /// Applies increments, and shows the reference processor each counted reference object that it has yet to see.
  void drain() override;
  Ref survivor(Ref object) const override { return is_counted(object) ? object : Ref::null; }

 private:
  using Stack = EdgeStack<Ref>;

  void apply_pending(auto change_count, auto change_slot, auto referent, auto owner);

  HeapContext& heap_;
  MarkBits marks_;
  LogTable& log_;
  CountTable counts_;
  Stack pending_;
  Address high_water_;  ///< No counted object starts from here up.
  std::vector<Ref> held_;
  std::vector<Ref> owners_;      ///< Of the types whose first instance a trace has just reached.
  std::vector<Ref> references_;  ///< Every counted reference object.
  size_t references_shown_ = 0;  ///< In this pause.
};

}  // namespace gc
