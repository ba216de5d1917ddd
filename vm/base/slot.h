#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "gc/heap/slot.h"

namespace vm {

using gc::Ref;
/// A root that outlives a frame, or that several threads use.
using Root = gc::Slot;

/// One register of a frame, which holds any Java value. Narrow values lie in its low half, small integers as ints.
struct Slot {
  uint64_t bits = 0;

  /// Slots are always written whole: a wide read of a narrow write would stall the processor.
  template <class T>
  static Slot of(T value) {
    if constexpr (sizeof(T) == 8) {
      return {std::bit_cast<uint64_t>(value)};
    } else if constexpr (sizeof(T) == 4) {
      return {std::bit_cast<uint32_t>(value)};
    } else {
      return of(static_cast<int32_t>(value));
    }
  }

  template <class T>
  T as() const {
    if constexpr (sizeof(T) >= 4) {
      return *reinterpret_cast<const T*>(&bits);
    } else {
      return static_cast<T>(bits);
    }
  }

  Ref& ref() { return *reinterpret_cast<Ref*>(&bits); }
};

/// Calls `use` with a zero of the C++ type for a primitive's descriptor letter.
template <class Use>
auto with_primitive(char type, Use use) {
  switch (type) {
    case 'Z':
      return use(uint8_t{});
    case 'B':
      return use(int8_t{});
    case 'C':
      return use(uint16_t{});
    case 'S':
      return use(int16_t{});
    case 'I':
      return use(int32_t{});
    case 'F':
      return use(float{});
    case 'J':
      return use(int64_t{});
    default:
      return use(double{});
  }
}

/// The size of a field or element, by its descriptor letter.
inline unsigned size_of_type(char type) {
  return type == 'L' ? sizeof(Ref) : with_primitive(type, [](auto zero) -> unsigned { return sizeof zero; });
}

}  // namespace vm
