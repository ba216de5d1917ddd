#pragma once

#include <span>

#include "gc/object/ref.h"

// Memory from the operating system. It costs nothing until it is touched, and starts out as zeros.

namespace gc {

constexpr size_t kHugePageBytes = size_t{2} << 20;

struct Range {
  Address begin = nullptr;
  Address end = nullptr;

  size_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
  bool operator==(const Range&) const = default;
  bool contains(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(begin) < size();
  }
  bool contains(Ref object) const { return contains(address_of(object)); }
};

/// A Range in the terms of references, which need not be decoded to be tested.
class RefRange {
 public:
  explicit RefRange(Range range)
      : begin_(static_cast<uint32_t>(ref_at(range.begin))), words_(static_cast<uint32_t>(range.size() / kWordBytes)) {}

  bool contains(Ref object) const { return static_cast<uint32_t>(object) - begin_ < words_; }

  /// A bit for each of 64 references that it contains, by vector instructions.
  uint64_t contains_each(std::span<const Ref, 64> objects) const {
    using Four [[gnu::vector_size(16), gnu::aligned(4)]] = uint32_t;
    using Signs [[gnu::vector_size(16)]] = float;
    uint64_t bits = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < objects.size(); i += 4) {
      Four four = *reinterpret_cast<const Four*>(&objects[i]);
      bits |= static_cast<uint64_t>(__builtin_ia32_movmskps(reinterpret_cast<Signs>(four - begin_ < words_))) << i;
    }
    return bits;
  }

 private:
  uint32_t begin_;
  uint32_t words_;
};

inline Address align_up(Address address, size_t alignment) {
  return reinterpret_cast<Address>(align_up(reinterpret_cast<uintptr_t>(address), alignment));
}

constexpr size_t align_down(size_t bytes, size_t alignment = kWordBytes) { return bytes & ~(alignment - 1); }

inline Address align_down(Address address, size_t alignment) {
  return reinterpret_cast<Address>(align_down(reinterpret_cast<uintptr_t>(address), alignment));
}

/// A stretch of address space, owned.
class Mapping {
 public:
  /// Anywhere, for a collector's own tables. Throws InputError.
  explicit Mapping(size_t bytes);
  /// Where references reach. Throws InputError.
  static Mapping for_heap(size_t bytes);
  ~Mapping();
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  Range range() const { return range_; }

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(range_.begin);
  }

 private:
  explicit Mapping(Range range) : range_(range) {}

  Range range_;
};

/// The largest heap that a default may ask for: sanitizers leave less room.
size_t largest_heap();

/// Asks for 2 MB pages, which make faults and TLB misses rare, wherever a whole one fits in `range`.
void use_huge_pages(Range range);

/// Takes the page faults of `range` now, and leaves its contents as they are.
void populate(Range range);

/// Gives the whole pages in `range` back to the system. They read as zeros afterwards.
void release(Range range);

}  // namespace gc
