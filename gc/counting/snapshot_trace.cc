#include "gc/counting/snapshot_trace.h"

namespace gc {

SnapshotTrace::SnapshotTrace(HeapContext& heap, CountedSpace& space)
    : marker(heap), heap_(heap), space_(space), marks_(heap.range(), heap.tables, "snapshot marks") {
  space.blocks.prepare_table(marks_.memory_of(heap.range()));
}

void SnapshotTrace::start() {
  rest_ = space_.extent();
  top_ = ref_at(rest_.end);
  needs_marks_ = true;
  freed_bytes_ = 0;
  marker.start(MarkBits(marks_), {.tops = {&top_, 1}, .only = space_.blocks.marks(), .mutators_mark = false},
               Logging::old_values);
  marker.shade_roots();
  marker.visit(heap_.references().cleared());
}

bool SnapshotTrace::scan_before_freeing(Ref object, const Type& type) {
  if (!marker.is_white(object)) return (type.extras & (Type::kElements | Type::kReferent)) == 0;
  marker.shade_children(object);
  return true;
}

void SnapshotTrace::finish() {
  space_.hand_over_references([this] { marker.finish(); });
  may_lose_snapshot_ = false;
}

void SnapshotTrace::leave_to_sweep(std::vector<Ref>& objects) {
  std::erase_if(objects, [this](Ref object) {
    if (!marker.is_white(object)) return false;
    // The sweep finds objects by their counts.
    space_.counts().increment(object);
    return true;
  });
}

/// The dead are freed in runs, up to the next marked object, so that none is read. Only a large one may reach out of
/// its block. Its type can be read until the next trace ends.
size_t SnapshotTrace::sweep_block(Address begin) {
  Range block{begin, begin + space_.blocks.block_bytes()};
  MarkBits counted = space_.blocks.marks();
  if (counted.next_marked(block) == block.end) return 0;
  // A block with counted objects is not free, so no mutator is making it one for large objects.
  bool has_large = space_.blocks.block(begin).had_large_object;
  size_t objects = 0;
  auto unmarked = [this](size_t number) { return ~marks_.by_block()[number]; };
  space_.for_each_object(block, unmarked, [&](Ref object) {
    objects++;
    space_.counts().forget(object);
    if (!counted.is_marked(object)) return;
    Range run{address_of(object), MarkBits(marks_).next_marked({address_of(object), block.end})};
    size_t bytes = has_large ? heap_.types.size_of(object) : counted.next_unmarked(run) - run.begin;
    space_.free(object, bytes);
    freed_bytes_ += bytes;
  });
  return objects;
}

bool SnapshotTrace::sweep(Budget& budget) {
  size_t block_bytes = space_.blocks.block_bytes();
  for (; !rest_.empty() && !budget.is_spent(); rest_.begin += block_bytes) {
    budget.spend(block_bytes / kBlockBytes / 4 + sweep_block(rest_.begin));
  }
  if (!rest_.empty()) return false;
  needs_marks_ = false;
  rest_ = space_.extent();
  return true;
}

void SnapshotTrace::abort() {
  marker.abort();
  if (needs_marks_ || !rest_.empty()) marks_.clear(space_.blocks.used_range());
  needs_marks_ = may_lose_snapshot_ = false;
  rest_ = {};
}

}  // namespace gc
