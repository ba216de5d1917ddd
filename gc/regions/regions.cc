#include "gc/regions/regions.h"

#include <fmt/core.h>

#include <bit>

#include "gc/regions/options.h"

namespace gc {
namespace {

/// HotSpot's rule, but that a heap too small for it gets smaller regions.
size_t choose_region_bytes(const Settings& settings) {
  constexpr size_t kUsualCount = 2048;
  constexpr size_t kLeastUsualBytes = 1 << 20;
  constexpr size_t kLeastUsualCount = 16;
  constexpr size_t kCountInSmallHeap = 64;
  constexpr size_t kLeastCount = 4;
  size_t heap = settings.max_heap();
  size_t bytes = settings.integer(kRegionSize);
  if (bytes == 0) {
    bytes = heap >= kLeastUsualCount * kLeastUsualBytes ? std::max(heap / kUsualCount, kLeastUsualBytes)
                                                        : std::bit_floor(heap / kCountInSmallHeap);
  }
  bytes = std::bit_ceil(std::max(bytes, kPageBytes));
  if (heap / bytes < kLeastCount) {
    throw InputError(fmt::format(R"("{}" (-XX:{}) is {}, but a heap of {} must hold at least {} regions)",
                                 kRegionSize.name, kRegionSize.alias, format_size(bytes), format_size(heap),
                                 kLeastCount));
  }
  settings.settle(kRegionSize, static_cast<double>(bytes));
  return bytes;
}

}  // namespace

Regions::Regions(const HeapContext& heap)
    : shift_(std::countr_zero(choose_region_bytes(heap.settings) / kWordBytes)),
      first_number_(number_of(ref_at(heap.range().begin))),
      regions_(heap.range().size() / region_bytes()) {
  for (Address begin = heap.range().begin; Region & region : regions_) {
    region.space.reset({begin, begin + region_bytes()});
    begin += region_bytes();
  }
  resize(regions_for(heap.settings.initial_heap()));
}

Region* Regions::highest_free() {
  if (free_.empty()) resize(capacity() + 1);
  return free_.empty() ? nullptr : &regions_[*free_.rbegin()];
}

std::span<Region> Regions::lowest_free(size_t in_a_row) {
  size_t first = 0;
  size_t end = 0;
  for (size_t index : free_) {
    if (index != end) first = index;
    end = index + 1;
    if (end - first == in_a_row) return committed().subspan(first, in_a_row);
  }
  if (end != capacity()) first = capacity();
  if (first + in_a_row > max_capacity()) return {};
  resize(first + in_a_row);
  return committed().subspan(first);
}

void Regions::set_kind(Region& region, RegionKind kind) {
  if (region.kind == RegionKind::free) free_.erase(index_of(region));
  if (kind == RegionKind::free) free_.insert(index_of(region));
  counts_[static_cast<size_t>(region.kind.exchange(kind))]--;
  counts_[static_cast<size_t>(kind)]++;
}

void Regions::resize(size_t capacity) {
  while (capacity_ < std::min(capacity, max_capacity())) free_.insert(free_.end(), capacity_++);
  while (capacity_ > capacity && free_.erase(capacity_ - 1) != 0) {
    Region& region = regions_[--capacity_];
    release(region.space.range());
    region.populated = false;
  }
  counts_[static_cast<size_t>(RegionKind::free)] = free_.size();
}

}  // namespace gc
