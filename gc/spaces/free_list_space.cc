#include "gc/spaces/free_list_space.h"

#include <utility>

namespace gc {
namespace {

/// Only small cells are used straight from a list. Whoever allocates a larger one zeroes the rest of it.
void zero_cells(Range cells, size_t cell_bytes) {
  if (cell_bytes <= LocalAllocator::kMaxCellBytes) {
    std::memset(cells.begin, 0, cells.size());
  } else {
    for (Address cell = cells.begin; cell < cells.end; cell += cell_bytes) set_header(ref_at(cell), {});
  }
}

}  // namespace

FreeListSpace::FreeListSpace(HeapContext& heap, Range range, size_t capacity)
    : heap_(heap),
      range_(range),
      capacity_(capacity),
      span_table_(range.size() / kPageBytes * sizeof(Span)),
      marks_(range, heap.table_bytes),
      pages_(range),
      free_after_collection_(range.size()),
      high_water_(range.begin) {
  heap.table_bytes += range.size() / kPageBytes * sizeof(Span);
}

Range FreeListSpace::memory_of(const Span& span) const {
  Address begin = range_.begin + span.first_page * kPageBytes;
  return {begin, begin + span.pages * kPageBytes};
}

size_t FreeListSpace::cell_bytes(const Span& span) {
  return span.size_class == kLargeClass ? span.pages * kPageBytes : cell_bytes_of(span.size_class);
}

Address FreeListSpace::allocate(LocalAllocator& local, size_t bytes) {
  std::unique_lock lock(mutex_);
  if (bytes > kLargestCellBytes) {
    Span* span = new_span(least_span_bytes(bytes), kLargeClass);
    if (span == nullptr) return nullptr;
    used_bytes_ += cell_bytes(*span);
    return memory_of(*span).begin;
  }

  size_t size_class = size_class_of(bytes);
  Ref& shared_cells = classes_[size_class].free_cells;
  if (shared_cells == Ref::null) {
    Span* span = span_to_sweep(size_class);
    if (span == nullptr) return nullptr;
    if (local.enabled() && bytes <= LocalAllocator::kMaxCellBytes) {
      lock.unlock();
      FreeCells cells = sweep(*span);
      used_bytes_ += cells.bytes;
      local.set_free_cells(bytes, next_free_cell(cells.first, bytes));
      return address_of(cells.first);
    }
    shared_cells = sweep(*span).first;
  }
  used_bytes_ += cell_bytes_of(size_class);
  return address_of(std::exchange(shared_cells, next_free_cell(shared_cells, cell_bytes_of(size_class))));
}

/// Best fit uses the longest free runs last. Cells stop short of those, or one survivor in each would soon leave no
/// room for a large object.
size_t FreeListSpace::large_reserve() const { return std::min(8 * largest_object_, free_after_collection_ / 4); }

FreeListSpace::Span* FreeListSpace::new_span(size_t bytes, size_t size_class) {
  size_t limit = size_class == kLargeClass ? capacity_ : std::min(capacity_, range_.size() - large_reserve());
  Range memory = span_bytes_ + bytes <= limit ? pages_.allocate(bytes) : Range{};
  if (memory.empty()) return nullptr;
  if (size_class == kLargeClass) largest_object_ = std::max(largest_object_, bytes);
  span_bytes_ += bytes;
  high_water_ = std::max(high_water_, memory.end);
  auto first = static_cast<uint32_t>(page_of(memory.begin));
  auto pages = static_cast<uint32_t>(bytes / kPageBytes);
  for (size_t page = first; page < first + pages; page++) spans()[page].first_page = first;
  spans()[first] = {first, pages, static_cast<uint8_t>(size_class), false};
  return &spans()[first];
}

FreeListSpace::Span* FreeListSpace::span_to_sweep(size_t size_class) {
  std::vector<Span*>& unswept = classes_[size_class].unswept;
  if (unswept.empty()) {
    size_t cell = cell_bytes_of(size_class);
    Span* span = new_span(span_bytes_for(cell), size_class);
    return span != nullptr ? span : new_span(least_span_bytes(cell), size_class);
  }
  Span* span = unswept.back();
  unswept.pop_back();
  span->unswept = false;
  return span;
}

/// Links the unmarked cells in address order; there is at least one. A new span has no marks, so all of it is free.
FreeListSpace::FreeCells FreeListSpace::sweep(const Span& span) const {
  size_t cell = cell_bytes(span);
  Range rest = memory_of(span);
  rest.end -= rest.size() % cell;
  FreeCells cells;
  Ref last = Ref::null;
  while (rest.begin < rest.end) {
    Range dead{rest.begin, MarkBits(marks_).next_marked(rest)};
    rest.begin = dead.end + cell;
    if (dead.empty()) continue;
    zero_cells(dead, cell);
    (last == Ref::null ? cells.first : link_of(last)) = ref_at(dead.begin);
    last = ref_at(dead.end - cell);
    cells.bytes += dead.size();
  }
  link_of(last) = last;
  return cells;
}

MarkBits FreeListSpace::start_marking() {
  marks_.clear({range_.begin, high_water_});
  return MarkBits(marks_);
}

size_t FreeListSpace::live_cells(const Span& span) const {
  Range memory = memory_of(span);
  if (span.size_class == kLargeClass) memory.end = memory.begin + kWordBytes;
  return count_marks(marks_, memory);
}

void FreeListSpace::start_sweeping() {
  for (SizeClass& size_class : classes_) {
    size_class.unswept.clear();
    size_class.free_cells = Ref::null;
  }
  pages_.forget_free();
  span_bytes_ = 0;
  size_t live_bytes = 0;
  Address free_from = range_.begin;
  for (size_t page = 0; page < page_of(high_water_); page++) {
    Span& span = spans()[page];
    if (span.pages == 0) continue;
    Range memory = memory_of(span);
    page += span.pages - 1;
    size_t live = live_cells(span) * cell_bytes(span);
    if (live == 0) {
      span.pages = 0;
      heap_.poison(memory);
      continue;
    }
    pages_.add_free({std::exchange(free_from, memory.end), memory.begin});
    span_bytes_ += memory.size();
    live_bytes += live;
    span.unswept = live + cell_bytes(span) <= memory.size();
    if (span.unswept) classes_[span.size_class].unswept.push_back(&span);
  }
  pages_.add_free({free_from, range_.end});
  high_water_ = free_from;
  free_after_collection_ = range_.size() - span_bytes_;
  used_bytes_ = live_bytes;
  // Low spans are taken first, so that the high ones can empty.
  for (SizeClass& size_class : classes_) std::ranges::reverse(size_class.unswept);
}

void FreeListSpace::resize(size_t capacity) {
  if (capacity < capacity_) pages_.release_free();
  capacity_ = capacity;
}

Range FreeListSpace::allocation_around(Ref object) const {
  Address start = address_of(object);
  size_t first_page = spans()[page_of(start)].first_page;
  const Span& span = spans()[first_page];
  if (span.pages == 0 || !memory_of(span).contains(start)) return {};
  Range cell{start, start + cell_bytes(span)};
  bool is_cell = (start - memory_of(span).begin) % cell.size() == 0 && cell.end <= memory_of(span).end;
  return is_cell && (!span.unswept || MarkBits(marks_).is_marked(object)) ? cell : Range{};
}

}  // namespace gc
