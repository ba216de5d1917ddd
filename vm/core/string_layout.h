#pragma once

#include "vm/core/known.h"

// A String's `value` holds a byte for each character if all are Latin-1, and else a native char16_t for each.

namespace vm {

inline constinit JavaField<Handle> kStringValue{"java/lang/String", "value"};
inline constinit JavaField<int8_t> kStringCoder{"java/lang/String", "coder"};

constexpr int8_t kLatin1 = 0;
constexpr int8_t kUtf16 = 1;

inline std::string_view bytes_in(Ref array) { return {gc::elements_of<char>(array), gc::length_of(array)}; }
inline std::string_view bytes_of_string(Ref string) { return bytes_in(load(kStringValue.in(string))); }

inline bool strings_equal(Ref first, Ref second) {
  return kStringCoder.in(first) == kStringCoder.in(second) && bytes_of_string(first) == bytes_of_string(second);
}

/// Calls `use` with a span of the string's characters, of either width.
template <class Use>
auto with_characters(Ref string, Use use) {
  Ref value = load(kStringValue.in(string));
  if (kStringCoder.in(string) == kLatin1) return use(std::span(gc::elements_of<uint8_t>(value), gc::length_of(value)));
  return use(std::span(gc::elements_of<char16_t>(value), gc::length_of(value) / 2));
}

}  // namespace vm
