#include "gc/counting/counter.h"

#include <utility>

namespace gc {

Counter::Counter(HeapContext& heap, MarkBits marks, LogTable& log)
    : Tracer(heap.range()),
      heap_(heap),
      marks_(marks),
      log_(log),
      counts_(heap.range(), heap.tables),
      pending_(heap.stack_memory().as<Ref>()),
      high_water_(heap.range().begin) {}

/// `change_count(object)` returns whether the same change is due to the object's children.
[[gnu::always_inline]] inline void Counter::apply_pending(auto change_count, auto change_slot, auto referent,
                                                          auto owner) {
  // A local copy stays in registers, whereas a member might be changed by any store into the table.
  Stack stack = pending_;
  TypeCache types(heap_.types.entries());
  auto prefetch = [this](Ref object) {
    counts_.prefetch(object);
    __builtin_prefetch(address_of(object));
  };
  stack.drain(SIZE_MAX, prefetch, [&](Ref object) __attribute__((always_inline)) {
    if (!change_count(object)) return;
    auto child = [&](Ref& slot) __attribute__((always_inline)) {
      change_slot(slot);
      stack.push_if(slot != Ref::null, slot);
    };
    trace_object(object, types.of(header_of(object)), child, referent, owner);
  });
  pending_ = stack;
}

void Counter::apply_increments() {
  auto increment = [this](Ref object) {
    if (!counts_.increment(object)) return false;
    marks_.mark(object);
    high_water_ = std::max(high_water_, address_of(object) + kWordBytes);
    return true;
  };
  do {
    visit(owners_);
    owners_.clear();
    apply_pending(
        increment, [log = &log_](Ref& slot) { log->watch(&slot); },
        [this](Ref reference, Ref /*referent*/) { references_.push_back(reference); },
        [this](Ref owner) { owners_.push_back(owner); });
  } while (!owners_.empty());
}

size_t Counter::apply_decrements() {
  size_t deaths = 0;
  auto decrement = [&](Ref object) {
    if (!counts_.decrement(object)) return false;
    marks_.unmark(object);
    deaths++;
    return true;
  };
  auto ignore = [](auto... /*arguments*/) {};
  apply_pending(decrement, [log = &log_](Ref& slot) { log->unwatch(&slot); }, ignore, ignore);
  std::erase_if(references_, [&](Ref object) { return !is_counted(object) || !heap_.types.of(object).in_use; });
  return deaths;
}

std::vector<Ref> Counter::take_held() {
  references_shown_ = 0;
  return std::exchange(held_, {});
}

void Counter::forget_counts() {
  counts_.clear({heap_.range().begin, std::exchange(high_water_, heap_.range().begin)});
  take_held();
  references_.clear();
}

void Counter::visit(std::span<Ref> roots) {
  for (Ref root : roots) {
    if (root == Ref::null) continue;
    held_.push_back(root);
    increment(root);
  }
}

void Counter::drain() {
  for (apply_increments(); references_shown_ < references_.size(); apply_increments()) {
    for (Ref reference : std::span(references_).subspan(std::exchange(references_shown_, references_.size()))) {
      const Type& type = heap_.types.of(reference);
      Ref& referent = referent_slot(reference, type);
      if (referent != Ref::null && !heap_.references().discover(reference, type)) trace_field(referent);
    }
  }
}

}  // namespace gc
