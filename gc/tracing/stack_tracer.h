#pragma once

#include "gc/heap/context.h"
#include "gc/object/slots.h"
#include "gc/tracing/edge_stack.h"

namespace gc {

/// What marking and evacuation share: scanning a live object, which pushes an edge for each of its slots that points
/// at a condemned object. An Edge is that object's Ref, or the slot's address if the slot will have to be rewritten.
template <class Edge>
class StackTracer : public Tracer {
 public:
  void trace_field(Ref& slot) final { push(stack_, condemned(), slot); }

  void drain() final {
    follow_edges();
    while (!array_slices_.empty()) {
      std::span<Ref>& rest = array_slices_.back();
      std::span<Ref> slice = rest.first(std::min(rest.size(), kSliceLength));
      rest = rest.subspan(slice.size());
      if (rest.empty()) array_slices_.pop_back();
      stack_ = push_all(stack_, slice);
      follow_edges();
    }
  }

  /// Traces from the slots that `for_each_slot(visit)` shows, which are in objects that are not condemned.
  void trace_fields(auto for_each_slot) {
    Stack stack = stack_;
    for_each_slot([&stack, condemned = condemned()](Ref& slot) { push(stack, condemned, slot); });
    stack_ = stack;
    if (stack.size() >= kSliceLength) drain();
  }

 protected:
  using Stack = EdgeStack<Edge>;

  StackTracer(HeapContext& heap, Range condemned)
      : Tracer(condemned), heap_(heap), stack_(heap.stack_memory.as<Edge>()) {}
  ~StackTracer() = default;

  /// Empties `stack_`.
  virtual void follow_edges() = 0;

  /// `stack` is the caller's copy of `stack_`.
  [[gnu::always_inline]] void scan(Stack& stack, RefRange condemned, Ref object, Type& type) {
    for_each_mapped_slot(object, type.slot_map, [&](Ref& slot) { push(stack, condemned, slot); });
    if (type.extras != 0) [[unlikely]]
      stack = scan_extras(stack, object, type);
  }

  HeapContext& heap_;
  Stack stack_;

 private:
  /// A long array is scanned in slices, which keeps the stack small and in the cache.
  static constexpr size_t kSliceLength = 1024;

  [[gnu::always_inline]] static void push(Stack& stack, RefRange condemned, Ref& slot) {
    if constexpr (std::is_pointer_v<Edge>) {
      stack.push_if(condemned.contains(slot), &slot);
    } else {
      stack.push_if(condemned.contains(slot), slot);
    }
  }

  Stack push_all(Stack stack, std::span<Ref> slots) {
    // Last first, so that they are followed in order.
    RefRange range = condemned();
    for (size_t i = slots.size(); i-- > 0;) push(stack, range, slots[i]);
    return stack;
  }

  [[gnu::noinline]] Stack scan_extras(Stack stack, Ref object, Type& type) {
    auto push_slot = [&](Ref& slot) { push(stack, condemned(), slot); };
    if ((type.extras & Type::kElements) != 0) {
      std::span<Ref> elements = element_slots(object);
      if (elements.size() <= kSliceLength) {
        stack = push_all(stack, elements);
      } else {
        array_slices_.push_back(elements);
      }
    }
    if ((type.extras & Type::kFarSlots) != 0) for_each_far_slot(object, type, 0, SIZE_MAX, push_slot);
    if ((type.extras & Type::kReferent) != 0) {
      Ref& referent = referent_slot(object, type);
      if (condemned().contains(referent) && !heap_.references.discover(object, type)) push_slot(referent);
    }
    if ((type.extras & Type::kOwner) != 0) {
      type.extras &= ~Type::kOwner;
      push_slot(type.owner);
    }
    return stack;
  }

  std::vector<std::span<Ref>> array_slices_;
};

/// Asks for the cache lines of an object's first byte and of the byte at `offset`, since its size is not yet known.
[[gnu::always_inline]] inline void prefetch_object(Ref object, size_t offset) {
  __builtin_prefetch(address_of(object));
  __builtin_prefetch(address_of(object) + offset);
}

}  // namespace gc
