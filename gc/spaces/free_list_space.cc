#include "gc/spaces/free_list_space.h"

#include <utility>

namespace gc {
namespace {

/// A step holds the lock for no more pages than this, a few microseconds.
constexpr size_t kPagesAtOnce = 128;

/// Only small cells are used straight from a list. Whoever allocates a larger one zeroes the rest of it.
void zero_cells(Range cells, size_t cell_bytes) {
  if (cell_bytes <= LocalAllocator::kMaxCellBytes) {
    std::memset(cells.begin, 0, cells.size());
  } else {
    for (Address cell = cells.begin; cell < cells.end; cell += cell_bytes) set_header(ref_at(cell), {});
  }
}

}  // namespace

FreeListSpace::FreeListSpace(HeapContext& heap, Range range, size_t capacity, Marking marking)
    : heap_(heap),
      range_(range),
      capacity_(capacity),
      span_table_(range.size() / kPageBytes * sizeof(Span)),
      marks_(std::make_unique<MarkTable>(range, heap.tables, "marks")),
      spare_marks_(marking == Marking::concurrent ? std::make_unique<MarkTable>(range, heap.tables, "marks") : nullptr),
      pages_(range),
      high_water_(range.begin) {
  heap.tables.declare("spans", range.size() / kPageBytes * sizeof(Span));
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
    return span == nullptr ? nullptr : hand_out(memory_of(*span).begin, cell_bytes(*span));
  }

  size_t size_class = size_class_of(bytes);
  bool wants_span = local.wants_cells(bytes);
  Ref& shared_cells = classes_[size_class].free_cells;
  if (shared_cells == Ref::null) {
    Address untouched = high_water_;
    Span* span = span_to_sweep(size_class);
    if (span == nullptr) return nullptr;
    if (wants_span) {
      lock.unlock();
      FreeCells cells = timed_sweep(*span, allocates_black_, untouched);
      handed_out_bytes_ += cells.bytes;
      local.set_free_cells(bytes, next_free_cell(cells.first, bytes));
      return address_of(cells.first);
    }
    shared_cells = timed_sweep(*span, false, untouched).first;
  }
  size_t cell = cell_bytes_of(size_class);
  return hand_out(address_of(std::exchange(shared_cells, next_free_cell(shared_cells, cell))), cell);
}

Address FreeListSpace::hand_out(Address cell, size_t bytes) {
  if (allocates_black_) MarkBits(*spare_marks_).claim_words(ref_at(cell), kWordBytes);
  handed_out_bytes_ += bytes;
  return cell;
}

/// One survivor pins a span to its size, so cells that took every page would soon leave none for other sizes. They stop
/// short of some, which by best fit are the longest runs, unless collecting first would gain too little.
size_t FreeListSpace::page_reserve() const {
  size_t wanted = std::max(8 * largest_object_, range_.size() / 32);
  return align_down(std::min({wanted, (handed_out_bytes_ - handed_out_at_marking_) / 3, range_.size() / 4}),
                    kPageBytes);
}

FreeListSpace::Span* FreeListSpace::new_span(size_t bytes, size_t size_class) {
  size_t limit = size_class == kLargeClass ? capacity_ : std::min(capacity_, range_.size() - page_reserve());
  Range memory = span_bytes_ + bytes <= limit ? pages_.allocate(bytes) : Range{};
  if (memory.empty()) return nullptr;
  if (size_class == kLargeClass) largest_object_ = std::max(largest_object_, bytes);
  span_bytes_ += bytes;
  high_water_ = std::max(high_water_, memory.end);
  auto first = static_cast<uint32_t>(page_of(memory.begin));
  auto pages = static_cast<uint32_t>(bytes / kPageBytes);
  for (size_t page = first; page < first + pages; page++) spans()[page].first_page = first;
  spans()[first] = {first, pages, static_cast<uint8_t>(size_class), markings_};
  return &spans()[first];
}

FreeListSpace::Span* FreeListSpace::span_to_sweep(size_t size_class) {
  std::deque<Span*>& unswept = classes_[size_class].unswept;
  if (unswept.empty()) {
    size_t cell = cell_bytes_of(size_class);
    Span* span = new_span(span_bytes_for(cell), size_class);
    return span != nullptr ? span : new_span(least_span_bytes(cell), size_class);
  }
  // Low spans are taken first, so that the high ones can empty.
  Span* span = unswept.front();
  unswept.pop_front();
  span->swept_after = markings_;
  return span;
}

FreeListSpace::FreeCells FreeListSpace::timed_sweep(const Span& span, bool blacken, Address untouched) const {
  // The faults of memory that is new to the program are its own, on any collector.
  if (memory_of(span).end > untouched) return sweep(span, blacken);
  thread_local unsigned calls = 0;
  FreeCells cells;
  heap_.journal.costs.sample<13>(MutatorCost::sweep, calls, [&] { cells = sweep(span, blacken); });
  return cells;
}

/// Links the unmarked cells in address order; there is at least one. A new span has no marks, so all of it is free.
FreeListSpace::FreeCells FreeListSpace::sweep(const Span& span, bool blacken) const {
  size_t cell = cell_bytes(span);
  Range rest = memory_of(span);
  rest.end -= rest.size() % cell;
  FreeCells cells;
  Ref last = Ref::null;
  while (rest.begin < rest.end) {
    Range dead{rest.begin, MarkBits(*marks_).next_marked(rest)};
    rest.begin = dead.end + cell;
    if (dead.empty()) continue;
    zero_cells(dead, cell);
    if (blacken) MarkBits(*spare_marks_).claim_cells(dead, cell);
    (last == Ref::null ? cells.first : link_of(last)) = ref_at(dead.begin);
    last = ref_at(dead.end - cell);
    cells.bytes += dead.size();
  }
  link_of(last) = last;
  return cells;
}

MarkBits FreeListSpace::start_marking() {
  marks_->clear({range_.begin, high_water_});
  if (spare_marks_) spare_marks_->clear({range_.begin, high_water_});
  return MarkBits(*marks_);
}

MarkBits FreeListSpace::start_concurrent_marking(bool allocate_black) {
  allocates_black_ = allocate_black;
  return MarkBits(*spare_marks_);
}

void FreeListSpace::finish_concurrent_marking() {
  std::swap(marks_, spare_marks_);
  uncleared_ = {range_.begin, high_water_};
  restart_sweep();
}

bool FreeListSpace::clear_spare_marks(Budget& budget) { return spare_marks_->clear_in_steps(uncleared_, budget); }

size_t FreeListSpace::live_cells(const Span& span) const {
  Range memory = memory_of(span);
  if (span.size_class == kLargeClass) memory.end = memory.begin + kWordBytes;
  return count_marks(*marks_, memory);
}

void FreeListSpace::start_sweeping() {
  restart_sweep();
  free_empty_spans_before(unvisited_.end);
}

void FreeListSpace::restart_sweep() {
  for (SizeClass& size_class : classes_) {
    size_class.unswept.clear();
    size_class.free_cells = Ref::null;
  }
  markings_++;
  allocates_black_ = false;
  unvisited_ = {range_.begin, high_water_};
  unmarked_bytes_ = handed_out_at_marking_ = handed_out_bytes_;
}

bool FreeListSpace::free_empty_spans(Budget& budget) {
  constexpr size_t kUnitsPerPage = 2;
  do {
    size_t pages = std::min({unvisited_.size() / kPageBytes, budget.units() / kUnitsPerPage + 1, kPagesAtOnce});
    std::scoped_lock lock(mutex_);
    free_empty_spans_before(unvisited_.begin + pages * kPageBytes);
    budget.spend(pages * kUnitsPerPage);
  } while (!unvisited_.empty() && !budget.is_spent());
  return unvisited_.empty();
}

void FreeListSpace::free_empty_spans_before(Address end) {
  Range dead;
  for (size_t page = page_of(std::exchange(unvisited_.begin, end)); page < page_of(end); page++) {
    Span& span = spans()[page];
    if (span.pages == 0 || span.swept_after == markings_) continue;
    Range memory = memory_of(span);
    page += span.pages - 1;
    size_t live = live_cells(span) * cell_bytes(span);
    unmarked_bytes_ -= live;
    if (live == 0) {
      span.pages = 0;
      span_bytes_ -= memory.size();
      heap_.poison(memory);
      if (dead.end != memory.begin) pages_.free(std::exchange(dead, memory));
      dead.end = memory.end;
    } else if (live + cell_bytes(span) <= memory.size()) {
      classes_[span.size_class].unswept.push_back(&span);
    }
  }
  pages_.free(dead);
  if (unvisited_.empty()) freed_bytes_ = unmarked_bytes_;
}

void FreeListSpace::resize(size_t capacity) {
  if (capacity < capacity_) release_free_pages();
  capacity_ = capacity;
}

Range FreeListSpace::allocation_around(Ref object) const {
  Address start = address_of(object);
  size_t first_page = spans()[page_of(start)].first_page;
  const Span& span = spans()[first_page];
  if (span.pages == 0 || !memory_of(span).contains(start)) return {};
  Range cell{start, start + cell_bytes(span)};
  bool is_cell = (start - memory_of(span).begin) % cell.size() == 0 && cell.end <= memory_of(span).end;
  return is_cell && (span.swept_after == markings_ || MarkBits(*marks_).is_marked(object)) ? cell : Range{};
}

void FreeListSpace::survey(Survey& survey, Area::Kind kind) const {
  Address free_from = range_.begin;
  for (size_t page = 0; page < page_of(high_water_); page++) {
    const Span& span = spans()[page];
    if (span.pages == 0) continue;
    Range memory = memory_of(span);
    page += span.pages - 1;
    survey.area({"Free pages", Area::Kind::free, {std::exchange(free_from, memory.end), memory.begin}});
    size_t used = span.swept_after == markings_ ? memory.size() : live_cells(span) * cell_bytes(span);
    bool is_unswept = used + cell_bytes(span) <= memory.size();
    bool is_large = span.size_class == kLargeClass;
    survey.area({"Span", is_large ? Area::Kind::large : kind, memory, used, cell_bytes(span), is_unswept});
  }
  survey.area({"Free pages", Area::Kind::free, {free_from, std::max(free_from, range_.begin + capacity_)}});
  for (size_t size_class = 1; size_class < kSizeClasses && survey.wants_details(); size_class++) {
    size_t bytes = cell_bytes_of(size_class);
    for (Ref cell = classes_[size_class].free_cells; cell != Ref::null; cell = next_free_cell(cell, bytes)) {
      survey.free_cell({address_of(cell), address_of(cell) + bytes});
    }
  }
}

}  // namespace gc
