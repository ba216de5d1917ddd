#pragma once

#include <bit>

#include "gc/heap/local_allocator.h"

// A free-list space rounds each object up to the cell size of its class. Small sizes have a class each. From there
// up there are eight classes for each doubling, so that rounding wastes at most an eighth.

namespace gc {

constexpr size_t kLargestCellBytes = 32 << 10;
constexpr size_t kExactClasses = LocalAllocator::kMaxCellBytes / kWordBytes;
constexpr size_t kClassesPerDoubling = 8;

constexpr size_t size_class_of(size_t bytes) {
  if (bytes <= LocalAllocator::kMaxCellBytes) return bytes / kWordBytes;
  size_t doublings = std::bit_width((bytes - 1) / LocalAllocator::kMaxCellBytes) - 1;
  size_t base = LocalAllocator::kMaxCellBytes << doublings;
  return kExactClasses + doublings * kClassesPerDoubling + (bytes - 1 - base) * kClassesPerDoubling / base + 1;
}

constexpr size_t cell_bytes_of(size_t size_class) {
  if (size_class <= kExactClasses) return size_class * kWordBytes;
  size_t step = size_class - kExactClasses;
  size_t base = LocalAllocator::kMaxCellBytes << (step / kClassesPerDoubling);
  return base + base / kClassesPerDoubling * (step % kClassesPerDoubling);
}

/// The fewest pages that cells of this size fill to within an eighth.
constexpr size_t span_bytes_for(size_t cell_bytes) {
  size_t bytes = align_up(cell_bytes, kPageBytes);
  while (bytes % cell_bytes > bytes / kClassesPerDoubling) bytes += kPageBytes;
  return bytes;
}

/// The least pages that an object of this size can be given.
constexpr size_t least_span_bytes(size_t bytes) {
  return align_up(bytes <= kLargestCellBytes ? cell_bytes_of(size_class_of(bytes)) : bytes, kPageBytes);
}

/// Class 0 is for an object too large for any cell, which gets pages of its own.
constexpr size_t kLargeClass = 0;
constexpr size_t kSizeClasses = size_class_of(kLargestCellBytes) + 1;

}  // namespace gc
