#pragma once

#include "gc/base/ref.h"

namespace gc {

/// An index into the TypeTable. No type has id 0.
using TypeId = uint32_t;

/// The first word of every object.
///
///     63         32 31      8 7   4       3             2       1    0
///     identity hash | type id | age | self-forwarded | forwarded | lock
///
/// A forwarded header holds the copy's Ref in place of the hash. The hash and lock bits belong to the host:
/// collectors only carry them along.
struct Header {
  static constexpr uint64_t kLockMask = 0b11;
  static constexpr uint64_t kForwarded = 1 << 2;
  static constexpr uint64_t kSelfForwarded = 1 << 3;
  static constexpr int kAgeShift = 4;
  static constexpr int kTypeShift = 8;
  static constexpr int kHashShift = 32;
  static constexpr unsigned kMaxAge = 15;
  static constexpr TypeId kMaxTypes = 1 << 24;

  uint64_t bits;

  static constexpr Header of_new(TypeId type) { return {uint64_t{type} << kTypeShift}; }
  constexpr TypeId type() const { return static_cast<uint32_t>(bits) >> kTypeShift; }
  constexpr unsigned age() const { return (bits >> kAgeShift) & kMaxAge; }
  constexpr uint32_t hash() const { return bits >> kHashShift; }

  /// One collection older. The age must be under kMaxAge.
  constexpr Header older() const { return {bits + (1 << kAgeShift)}; }

  static constexpr Header forwarding_to(Ref copy) { return {static_cast<uint64_t>(copy) << kHashShift | kForwarded}; }
  /// While one of several workers looks for room for the copy.
  static constexpr Header claimed() { return forwarding_to(Ref::null); }
  /// Whether an evacuation has reached the object, and so either copied it or left it in place.
  constexpr bool is_forwarded() const { return (bits & (kForwarded | kSelfForwarded)) != 0; }
  constexpr Ref forwardee(Ref object) const { return (bits & kForwarded) != 0 ? static_cast<Ref>(hash()) : object; }
};

inline std::atomic_ref<uint64_t> header_word(Ref object) { return std::atomic_ref(field<uint64_t>(object, 0)); }
inline Header header_of(Ref object) { return {header_word(object).load(std::memory_order_relaxed)}; }
inline void set_header(Ref object, Header header) { header_word(object).store(header.bits, std::memory_order_relaxed); }
inline TypeId type_of(Ref object) { return header_of(object).type(); }

constexpr size_t kHeaderBytes = sizeof(Header);
constexpr size_t kArrayLengthOffset = 8;
constexpr size_t kArrayDataOffset = 16;

inline uint32_t length_of(Ref array) { return field<uint32_t>(array, kArrayLengthOffset); }

template <class T>
T* elements_of(Ref array) {
  return &field<T>(array, kArrayDataOffset);
}

constexpr size_t array_bytes(size_t length, unsigned element_shift) {
  return align_up(kArrayDataOffset + (length << element_shift));
}

}  // namespace gc
