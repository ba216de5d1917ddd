#pragma once

#include <optional>
#include <span>

#include "gc/object/header.h"

namespace vm {

/// An intrinsic cannot poll, so it leaves longer work than this to the method's own loop.
constexpr size_t kMaxIntrinsicBytes = 1 << 20;

/// `count` values of type T from index `start` of an array of `Stored`. Empty if an intrinsic should decline: the array
/// is null, or the range is out of bounds or too long.
template <class T, class Stored = T>
std::optional<std::span<T>> slice(gc::Ref array, int64_t start, int64_t count) {
  if (array == gc::Ref::null || start < 0 || count < 0 || count * sizeof(T) > kMaxIntrinsicBytes ||
      (start + count) * sizeof(T) > gc::length_of(array) * sizeof(Stored)) {
    return {};
  }
  return std::span(gc::elements_of<T>(array) + start, count);
}

template <class T>
std::optional<std::span<T>> slice(gc::Ref array) {
  return slice<T>(array, 0, array != gc::Ref::null ? gc::length_of(array) : 0);
}

}  // namespace vm
