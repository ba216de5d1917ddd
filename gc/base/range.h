#pragma once

#include <span>

#include "gc/base/processor.h"
#include "gc/base/ref.h"

namespace gc {

constexpr size_t kHugePageBytes = size_t{2} << 20;

/// The heap is cut into blocks of this size for its side tables. To the write barrier a block is a card.
constexpr size_t kBlockBytes = 512;

inline size_t block_of(const void* address) { return reinterpret_cast<uintptr_t>(address) / kBlockBytes; }
inline size_t block_of(Ref object) { return static_cast<size_t>(object) / (kBlockBytes / kWordBytes); }
inline Address block_start(size_t block) { return reinterpret_cast<Address>(block * kBlockBytes); }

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

inline void prefetch_for_write(Range range) {
  for (Address line = range.begin; line < range.end; line += kCacheLineBytes) prefetch_for_write(line);
}

/// A Range in the terms of references, which need not be decoded to be tested.
class RefRange {
 public:
  explicit RefRange(Range range)
      : begin_(static_cast<uint32_t>(ref_at(range.begin))), words_(static_cast<uint32_t>(range.size() / kWordBytes)) {}

  bool contains(Ref object) const { return static_cast<uint32_t>(object) - begin_ < words_; }

  /// A bit for each of 64 references that it contains, by vector instructions.
  uint64_t contains_each(std::span<const Ref, 64> objects) const {
    uint64_t bits = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < objects.size(); i += 4) {
      FourWords four = *reinterpret_cast<const FourWords*>(&objects[i]);
      bits |= uint64_t{bits_of_mask(reinterpret_cast<FourWords>(four - begin_ < words_))} << i;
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

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define GC_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define GC_SANITIZED
#endif
#endif

// Heaps lie between the floor and the ceiling. The largest is what a default may ask for.
constexpr uintptr_t kHeapFloor = uintptr_t{64} << 20;
#ifdef GC_SANITIZED
// A sanitizer's shadow memory begins just below 2 GB.
constexpr uintptr_t kHeapCeiling = uintptr_t{2046} << 20;
constexpr size_t kLargestHeap = size_t{512} << 20;
#else
// The end of a heap must be a Ref too.
constexpr uintptr_t kHeapCeiling = (uintptr_t{32} << 30) - kHugePageBytes;
constexpr size_t kLargestHeap = size_t{31} << 30;
#endif

}  // namespace gc
