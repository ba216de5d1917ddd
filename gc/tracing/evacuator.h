#pragma once

#include "gc/object/copy.h"
#include "gc/tracing/stack_tracer.h"

namespace gc {

/// Copies each live object out of the condemned range, and leaves a forwarding pointer in its place.
///
/// A Destination says where copies go. It is a small value, with
///
///     Address place(Header& header, size_t bytes);   // Room for a copy, or null. May age the header.
///     void record(Ref& slot, Ref copy);              // The write barrier, for a slot that now holds `copy`.
///
/// An object that finds no room is forwarded to itself. The graph stays whole, but the condemned range is not empty.
template <class Destination>
class Evacuator final : public StackTracer<Ref*> {
 public:
  Evacuator(HeapContext& heap, Range condemned, Destination destination)
      : StackTracer(heap, condemned), destination_(destination) {}

  ~Evacuator() {
    for (Ref object : left_in_place_) header_word(object) &= ~Header::kSelfForwarded;
  }

  void visit(std::span<Ref> roots) override {
    RefRange range = condemned();
    TypeCache types(heap_.types.entries());
    for (Ref& root : roots) {
      if (range.contains(root)) root = evacuate(root, stack_, range, types, destination_);
    }
  }

  Ref survivor(Ref object) const override {
    Header header = header_of(object);
    return header.is_forwarded() ? header.forwardee(object) : Ref::null;
  }

  const Destination& destination() const { return destination_; }
  bool ran_out_of_room() const { return !left_in_place_.empty(); }

 private:
  void follow_edges() override {
    // Local copies stay in registers, whereas members might be changed by any store into the heap.
    Stack stack = stack_;
    Destination destination = destination_;
    RefRange range = condemned();
    TypeCache types(heap_.types.entries());
    stack.drain([](Ref* slot) { prefetch_object(*slot, kCacheLineBytes); },
                [&](Ref* slot) __attribute__((always_inline)) {
                  Ref copy = evacuate(*slot, stack, range, types, destination);
                  *slot = copy;
                  destination.record(*slot, copy);
                });
    stack_ = stack;
    destination_ = destination;
  }

  /// Where a condemned object lives from now on.
  [[gnu::always_inline]] Ref evacuate(Ref object, Stack& stack, RefRange range, TypeCache& types,
                                      Destination& destination) {
    Header header = header_of(object);
    if (header.is_forwarded()) return header.forwardee(object);
    Type& type = types.of(header);
    size_t bytes = type.size_of(object);
    Ref copy = object;
    if (Address place = destination.place(header, bytes)) [[likely]] {
      copy = ref_at(place);
      move_bytes(place, address_of(object), bytes);
      set_header(copy, header);
      set_header(object, Header::forwarding_to(copy));
    } else {
      leave_in_place(object);
    }
    scan(stack, range, copy, type);
    return copy;
  }

  [[gnu::noinline]] void leave_in_place(Ref object) {
    set_header(object, {header_of(object).bits | Header::kSelfForwarded});
    left_in_place_.push_back(object);
  }

  Destination destination_;
  std::vector<Ref> left_in_place_;
};

}  // namespace gc
