#include "gc/spaces/memory.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "gc/barriers/card_marker.h"
#include "gc/config/input.h"
#include "gc/config/option.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define GC_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define GC_SANITIZED
#endif
#endif

namespace gc {
namespace {

constexpr uintptr_t kHeapFloor = uintptr_t{64} << 20;
#ifdef GC_SANITIZED
// A sanitizer's shadow memory begins just below 2 GB.
constexpr uintptr_t kHeapCeiling = uintptr_t{2046} << 20;
constexpr size_t kLargestHeap = size_t{512} << 20;
#else
// The end of a heap must be a Ref too.
constexpr uintptr_t kHeapCeiling = (uintptr_t{32} << 30) - kHugePageBytes;
constexpr size_t kLargestHeap = kMaxHeapBytes;
#endif
static_assert(kHeapCeiling / kCardsPerGroup <= kHeapFloor, "dirty_card() keeps its summary below the heap's cards");

Address map(uintptr_t place, size_t bytes, int flags) {
  void* result = mmap(reinterpret_cast<void*>(place), bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  return result == MAP_FAILED ? nullptr : static_cast<Address>(result);
}

void advise(Address begin, Address end, int advice) {
  if (begin < end) madvise(begin, end - begin, advice);
}

}  // namespace

Mapping::Mapping(size_t bytes) {
  bytes = align_up(bytes + 1, kPageBytes);
  Address begin = map(0, bytes, 0);
  if (begin == nullptr) {
    throw InputError(fmt::format("cannot reserve {} for the collector's tables: {}; lower -Xmx or raise `ulimit -v`",
                                 format_size(bytes), std::strerror(errno)));
  }
  range_ = {begin, begin + bytes};
}

Mapping Mapping::for_heap(size_t bytes) {
  errno = ENOMEM;
  for (uintptr_t place = kHeapFloor; place + bytes <= kHeapCeiling; place += kHeapFloor) {
    if (Address begin = map(place, bytes, MAP_FIXED_NOREPLACE)) return Mapping(Range{begin, begin + bytes});
    if (errno != EEXIST) break;
  }
  throw InputError(fmt::format("cannot reserve a heap of {} below {}: {}; lower -Xmx or raise `ulimit -v`",
                               format_size(bytes), format_size(kHeapCeiling + kHugePageBytes), std::strerror(errno)));
}

Mapping::~Mapping() { munmap(range_.begin, range_.size()); }

size_t largest_heap() { return kLargestHeap; }

void use_huge_pages(Range range) {
  advise(align_up(range.begin, kHugePageBytes), align_down(range.end, kHugePageBytes), MADV_HUGEPAGE);
}

void populate(Range range) {
  advise(align_down(range.begin, kPageBytes), align_up(range.end, kPageBytes), MADV_POPULATE_WRITE);
}

void release(Range range) {
  advise(align_up(range.begin, kPageBytes), align_down(range.end, kPageBytes), MADV_DONTNEED);
}

}  // namespace gc
