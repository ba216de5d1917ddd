#include <algorithm>
#include <cstring>

#include "vm/core/string_layout.h"
#include "vm/jdk/builtins.h"
#include "vm/natives/array_slice.h"

// Short cuts for the loops inside java.lang.String.

namespace vm {
namespace {

std::optional<bool> equals(Ref string, Ref other) {
  if (other == Ref::null || gc::type_of(other) != gc::type_of(string)) return false;
  if (bytes_of_string(string).size() > kMaxIntrinsicBytes) return {};
  return string == other || strings_equal(string, other);
}

std::optional<uint32_t> hash_latin1(Ref value) {
  auto bytes = slice<uint8_t>(value);
  if (!bytes) return {};
  uint32_t hash = 0;
  for (uint8_t byte : *bytes) hash = hash * 31 + byte;
  return hash;
}

std::optional<int32_t> compare_latin1(Ref first, Ref second, int32_t first_length, int32_t second_length) {
  int32_t common = std::min(first_length, second_length);
  auto left = slice<uint8_t>(first, 0, common);
  auto right = slice<uint8_t>(second, 0, common);
  if (!left || !right) return {};
  auto [in_left, in_right] = std::ranges::mismatch(*left, *right);
  return in_left != left->end() ? *in_left - *in_right : first_length - second_length;
}

int32_t index_in(Ref value, const void* found) {
  return found != nullptr ? static_cast<int32_t>(static_cast<const char*>(found) - gc::elements_of<char>(value)) : -1;
}

std::optional<int32_t> find_character(Ref value, int32_t character, int32_t start, int32_t end) {
  auto bytes = slice<char>(value, start, int64_t{end} - start);
  if (!bytes) return {};
  return index_in(value, std::memchr(bytes->data(), character, bytes->size()));
}

std::optional<int32_t> find_text(Ref value, int32_t length, Ref wanted, int32_t wanted_length, int32_t start) {
  auto bytes = slice<char>(value, start, int64_t{length} - start);
  auto pattern = slice<char>(wanted, 0, wanted_length);
  if (!bytes || !pattern) return {};
  return index_in(value, memmem(bytes->data(), bytes->size(), pattern->data(), pattern->size()));
}

std::optional<bool> has_negatives(Ref array, int32_t start, int32_t count) {
  auto bytes = slice<int8_t>(array, start, count);
  if (!bytes) return {};
  int8_t all = 0;
  for (int8_t byte : *bytes) all |= byte;
  return all < 0;
}

/// UTF-16 text lies in a char[] or in a byte[], whose elements are `Stored`.
template <class Stored>
std::optional<int32_t> inflate(Ref source, int32_t from, Ref target, int32_t to, int32_t count) {
  auto bytes = slice<uint8_t>(source, from, count);
  auto chars = slice<char16_t, Stored>(target, to, count);
  if (!bytes || !chars) return {};
  std::ranges::copy(*bytes, chars->begin());
  return kDone;
}

/// Declines text that has a character above `kLimit`, for which each caller has its own answer.
template <class Stored, char16_t kLimit>
std::optional<int32_t> compress(Ref source, int32_t from, Ref target, int32_t to, int32_t count) {
  auto chars = slice<char16_t, Stored>(source, from, count);
  auto bytes = slice<uint8_t>(target, to, count);
  if (!chars || !bytes || std::ranges::any_of(*chars, [](char16_t unit) { return unit > kLimit; })) return {};
  std::ranges::copy(*chars, bytes->begin());
  return count;
}

std::optional<uint16_t> get_char(Ref value, int32_t index) {
  auto chars = slice<uint16_t, uint8_t>(value, index, 1);
  return chars ? std::optional(chars->front()) : std::nullopt;
}

std::optional<int32_t> put_char(Ref value, int32_t index, uint16_t unit) {
  auto chars = slice<uint16_t, uint8_t>(value, index, 1);
  if (!chars) return {};
  chars->front() = unit;
  return kDone;
}

const Implementations kAll[] = {
    {"java/lang/String", {}, {{"equals", intrinsic<equals>}}},
    {"java/lang/StringCoding",
     {},
     {{"hasNegatives", intrinsic<has_negatives>}, {"implEncodeAsciiArray", intrinsic<compress<char16_t, 0x7f>>}}},
    {"java/lang/StringLatin1",
     {},
     {{"hashCode", intrinsic<hash_latin1>},
      {"compareTo([B[BII)I", intrinsic<compare_latin1>},
      {"indexOfChar", intrinsic<find_character>},
      {"indexOf([BI[BII)I", intrinsic<find_text>},
      {"inflate([BI[CII)V", intrinsic<inflate<char16_t>>},
      {"inflate([BI[BII)V", intrinsic<inflate<uint8_t>>}}},
    {"java/lang/StringUTF16",
     {},
     {{"compress([CI[BII)I", intrinsic<compress<char16_t, 0xff>>},
      {"compress([BI[BII)I", intrinsic<compress<uint8_t, 0xff>>},
      {"getChar", intrinsic<get_char>},
      {"putChar", intrinsic<put_char>}}},
};

}  // namespace
}  // namespace vm
