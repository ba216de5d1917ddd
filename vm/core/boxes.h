#pragma once

#include <cstring>
#include <optional>

#include "vm/core/handle.h"

// java.lang.Integer and its kin. Types are descriptor letters.

namespace vm {

/// A new box, as reflection makes them.
Handle box(char type, Slot value);

/// The primitive type that `object` boxes, or 0 if it is null or no box.
char boxed_type(Ref object);
/// `object` must be a box.
Slot unbox(Ref object);

/// The identity or widening conversion of a primitive (JLS 5.1.2), if there is one.
std::optional<Slot> widen(Slot value, char from, char to);

/// Moves a primitive between a slot and memory of its own size.
inline Slot load_primitive(char type, const void* place) {
  return with_primitive(type, [&](auto value) {
    std::memcpy(&value, place, sizeof value);
    return Slot::of(value);
  });
}
inline void store_primitive(char type, void* place, Slot value) { std::memcpy(place, &value.bits, size_of_type(type)); }

}  // namespace vm
