#pragma once

#include <array>
#include <span>

#include "vm/core/class.h"
#include "vm/core/upcalls.h"

namespace vm {

/// Runs exactly this method, with one slot for each argument, the receiver first. It does not collect before the
/// arguments are in a frame, so they hold bare Refs, as does the result. Throws JavaException.
inline Slot invoke(Method& method, std::span<const Slot> arguments) { return upcalls.interpret(method, arguments); }

template <class T>
Slot to_slot(T value) {
  if constexpr (std::is_same_v<T, Handle>) {
    return Slot::of(*value);
  } else {
    return Slot::of(value);
  }
}

/// Runs exactly this method on Handles and primitives, whose C++ types must match the Java ones.
template <class Result = void, class... Arguments>
Result call(Method& method, Arguments... arguments) {
  [[maybe_unused]] Slot result = invoke(method, std::array<Slot, sizeof...(Arguments)>{to_slot(arguments)...});
  if constexpr (std::is_same_v<Result, Handle>) {
    return Handle::of(result.as<Ref>());
  } else if constexpr (!std::is_void_v<Result>) {
    return result.as<Result>();
  }
}

}  // namespace vm
