#pragma once

#include <algorithm>
#include <bit>

#include "gc/object/type_table.h"

// The ways to find an object's references. Each calls `visit(Ref& slot)`, for null slots too. A visitor
// that also has `visit.elements(std::span<Ref>)` gets an array's slots that way.

namespace gc {

inline std::span<Ref> element_slots(Ref array) { return {elements_of<Ref>(array), length_of(array)}; }

inline Ref& referent_slot(Ref reference, const Type& type) {
  return field<Ref>(reference, type.description->reference.referent);
}

/// The slots that have a bit in `slot_map`.
[[gnu::always_inline]] inline void for_each_mapped_slot(Ref object, uint64_t slot_map, auto&& visit) {
  Ref* slots = &field<Ref>(object, 0);
  for (; slot_map != 0; slot_map &= slot_map - 1) visit(slots[std::countr_zero(slot_map)]);
}

/// The fields past the reach of the slot map, at offsets from `first` and before `last`.
void for_each_far_slot(Ref object, const Type& type, size_t first, size_t last, auto&& visit) {
  const std::vector<uint32_t>& offsets = type.description->ref_offsets;
  auto offset = std::ranges::lower_bound(offsets, std::max(first, Type::kMappedBytes));
  for (; offset != offsets.end() && *offset < last; ++offset) visit(field<Ref>(object, *offset));
}

/// Every slot, a referent's too, at offsets from `first` and before `last`.
[[gnu::always_inline]] inline void for_each_slot_between(Ref object, const Type& type, size_t first, size_t last,
                                                         auto&& visit) {
  auto bits_before = [](size_t offset) {
    return offset < Type::kMappedBytes ? (uint64_t{1} << (offset / sizeof(Ref))) - 1 : ~uint64_t{0};
  };
  for_each_mapped_slot(object, type.slot_map & bits_before(last) & ~bits_before(first), visit);
  if (type.extras == 0) [[likely]]
    return;
  if ((type.extras & Type::kElements) != 0) {
    auto elements_before = [length = size_t{length_of(object)}](size_t offset) {
      return std::min((std::max(offset, kArrayDataOffset) - kArrayDataOffset) / sizeof(Ref), length);
    };
    std::span<Ref> elements = element_slots(object).first(elements_before(last)).subspan(elements_before(first));
    if constexpr (requires { visit.elements(elements); }) {
      visit.elements(elements);
    } else {
      for (Ref& slot : elements) visit(slot);
    }
  }
  if ((type.extras & Type::kFarSlots) != 0) for_each_far_slot(object, type, first, last, visit);
  if ((type.extras & Type::kReferent) != 0) {
    size_t offset = type.description->reference.referent;
    if (offset >= first && offset < last) visit(field<Ref>(object, offset));
  }
}

/// What a live object keeps alive besides its mapped slots. Every tracing loop goes by this, with a `tracer` that has
///
///     void slot(Ref& slot);                    // Strong.
///     void elements(std::span<Ref> slots);     // Likewise, but there may be millions.
///     void referent(Ref reference, Ref& slot); // For the reference processor to decide about.
///     void owner(Ref& slot);                   // The type's, for only one of its instances in each whole trace.
[[gnu::always_inline]] inline void trace_extras(Ref object, Type& type, auto&& tracer) {
  uint8_t extras = std::atomic_ref(type.extras).load(std::memory_order_relaxed);
  if ((extras & Type::kElements) != 0) tracer.elements(element_slots(object));
  if ((extras & Type::kFarSlots) != 0)
    for_each_far_slot(object, type, 0, SIZE_MAX, [&](Ref& far) { tracer.slot(far); });
  if ((extras & Type::kReferent) != 0) tracer.referent(object, referent_slot(object, type));
  if ((extras & Type::kOwner) != 0 && (std::atomic_ref(type.extras).fetch_and(~Type::kOwner) & Type::kOwner) != 0) {
    tracer.owner(type.owner);
  }
}

/// Makes a tracer for trace_extras() of four functions.
template <class Slot, class Elements, class Referent, class Owner>
struct ExtrasTracer {
  Slot slot;
  Elements elements;
  Referent referent;
  Owner owner;
};
template <class Slot, class Elements, class Referent, class Owner>
ExtrasTracer(Slot, Elements, Referent, Owner) -> ExtrasTracer<Slot, Elements, Referent, Owner>;

/// The mapped slots and the extras, for a tracer that takes an array's slots one by one.
[[gnu::always_inline]] inline void trace_object(Ref object, Type& type, auto&& slot, auto&& referent, auto&& owner) {
  for_each_mapped_slot(object, type.slot_map, slot);
  if (type.extras == 0) [[likely]]
    return;
  auto elements = [&](std::span<Ref> slots) __attribute__((always_inline)) {
    for (Ref& element : slots) slot(element);
  };
  trace_extras(object, type, ExtrasTracer{slot, elements, referent, owner});
}

/// Every slot, a referent's too.
[[gnu::always_inline]] inline void for_each_slot(Ref object, const Type& type, auto&& visit) {
  for_each_slot_between(object, type, 0, SIZE_MAX, visit);
}

}  // namespace gc
