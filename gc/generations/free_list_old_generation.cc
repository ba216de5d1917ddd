#include "gc/generations/free_list_old_generation.h"

#include <utility>

namespace gc {

FreeListOldGeneration::FreeListOldGeneration(HeapContext& heap, Address young, size_t initial_bytes)
    : OldGeneration(heap, young),
      sizing_(heap, std::clamp(initial_bytes, kPageBytes, reserved_.size()), reserved_.size()),
      index_(std::make_unique<MarkTable>(heap.range(), heap.tables, "object starts")),
      marks_(std::make_unique<MarkTable>(heap.range(), heap.tables, "marks")),
      space_({reserved_.begin, reserved_.begin + sizing_.initial()}),
      high_water_(reserved_.begin),
      capacity_(sizing_.initial()) {}

Address FreeListOldGeneration::allocate(size_t bytes) {
  std::scoped_lock lock(mutex_);
  Range object = take(bytes, bytes);
  if (object.empty()) return nullptr;
  starts().record(object.begin, bytes);
  if (allocated_.empty() || allocated_.back().end != object.begin) allocated_.push_back(object);
  allocated_.back().end = object.end;
  return object.begin;
}

Range FreeListOldGeneration::claim(size_t least, size_t most) {
  std::scoped_lock lock(mutex_);
  Range buffer = take(least, most);
  if (!buffer.empty()) unindexed_.push_back(buffer);
  return buffer;
}

bool FreeListOldGeneration::take_back(Range unused) {
  std::scoped_lock lock(mutex_);
  auto buffer = std::find_if(unindexed_.rbegin(), unindexed_.rend(), [&](Range run) { return run.end == unused.end; });
  buffer->end = unused.begin;
  if (buffer->empty()) unindexed_.erase(std::prev(buffer.base()));
  used_bytes_ -= unused.size();
  free(unused);
  return true;
}

/// Small chunks make for many refills, and growing for a larger heap, so those come last.
Range FreeListOldGeneration::take(size_t least, size_t most) {
  constexpr size_t kWorthwhileBytes = 256;
  constexpr size_t kObjectsToSweep = 256;
  size_t worthwhile = std::clamp(kWorthwhileBytes, least, most);
  Range chunk = chunks_.take(worthwhile);
  if (chunk.empty()) chunk = space_.claim(least, most);
  while (chunk.empty() && !unswept_.empty()) {
    heap_.journal.costs.time(MutatorCost::sweep, [&] { sweep_some(kObjectsToSweep); });
    chunk = chunks_.take(worthwhile);
  }
  if (chunk.empty()) chunk = chunks_.take(least);
  if (chunk.empty()) chunk = take_from_top(least, most);
  if (chunk.size() > most) chunks_.add({chunk.begin + most, std::exchange(chunk.end, chunk.begin + most)});
  used_bytes_ += chunk.size();
  high_water_ = std::max(high_water_, space_.top());
  return chunk;
}

Range FreeListOldGeneration::take_from_top(size_t least, size_t most) {
  constexpr size_t kGrowthBytes = 256 << 10;
  size_t needed = space_.used().size() + least;
  if (needed > space_.capacity() && needed <= reserved_.size()) {
    capacity_ = std::min(align_up(needed, kGrowthBytes), reserved_.size());
    space_.resize(capacity_);
    has_grown_ = true;
  }
  return space_.claim(least, most);
}

void FreeListOldGeneration::free(Range chunk) {
  if (!space_.take_back(chunk)) chunks_.add(chunk);
}

Usage FreeListOldGeneration::usage() const {
  size_t used = used_bytes_;
  return {used, std::max(used, capacity_.load()), reserved_.size()};
}

size_t FreeListOldGeneration::largest_free_bytes() {
  std::scoped_lock lock(mutex_);
  return std::max<size_t>(chunks_.nearly_largest(), reserved_.end - space_.top());
}

Range FreeListOldGeneration::allocation_around(Ref object) const {
  if (MarkBits(*index_).is_marked(object)) return occupied();
  auto after = std::ranges::upper_bound(unindexed_, address_of(object), {}, &Range::begin);
  if (after != unindexed_.begin() && std::prev(after)->contains(object)) return *std::prev(after);
  auto run = std::ranges::find_if(allocated_, [&](Range run) { return run.contains(object); });
  return run != allocated_.end() ? *run : Range{};
}

/// The last object of the index that starts before the card, unless it surely ends before it too.
Ref FreeListOldGeneration::object_reaching(size_t card) const {
  if (block_start(card) == reserved_.begin) return Ref::null;
  if (uint64_t starts = index_->by_block()[card - 1]; starts != 0) {
    return ref_at(block_start(card) - (std::countl_zero(starts) + 1) * kWordBytes);
  }
  // An object that covers the whole card before has no neighbour that could have overwritten its entry.
  Ref object = starts().first_object(card);
  bool is_before = object != Ref::null && address_of(object) < block_start(card);
  return is_before && MarkBits(*index_).is_marked(object) ? object : Ref::null;
}

void FreeListOldGeneration::scan_cards(std::span<const uint32_t> cards, YoungEvacuator& evacuator) const {
  evacuator.trace_fields([&](auto visit) { for_each_slot_on(cards, [&](Ref /*object*/) { return visit; }); });
}

bool FreeListOldGeneration::finish_promotion() {
  std::ranges::sort(unindexed_, {}, &Range::begin);
  has_unindexed_ = !unindexed_.empty();
  return true;
}

void FreeListOldGeneration::admit_allocated() {
  if (allocated_.empty()) return;
  unindexed_.insert(unindexed_.end(), allocated_.begin(), allocated_.end());
  allocated_.clear();
  finish_promotion();
}

void FreeListOldGeneration::start_sweep(size_t marked_bytes) {
  std::swap(index_, marks_);
  chunks_.clear();
  unswept_ = occupied();
  uncleared_ = {reserved_.begin, high_water_};
  used_bytes_ = marked_bytes;
  swept_bytes_ = 0;
}

bool FreeListOldGeneration::sweep(Budget& budget) {
  constexpr size_t kObjectsAtOnce = 256;
  for (;;) {
    std::scoped_lock lock(mutex_);
    if (unswept_.empty() || budget.is_spent()) return unswept_.empty();
    budget.spend(sweep_some(std::min(kObjectsAtOnce, budget.units())));
  }
}

void FreeListOldGeneration::sweep_at_once() {
  start_sweep(occupied().size());
  sweep_some(SIZE_MAX);
  used_bytes_ -= swept_bytes_;
  drop_marks();
}

/// Each gap between two live objects becomes one chunk, so dead neighbours are joined for nothing.
size_t FreeListOldGeneration::sweep_some(size_t objects) {
  TypeCache types(heap_.types.entries());
  size_t count = 0;
  for (; count < objects && !unswept_.empty(); count++) {
    Range gap{unswept_.begin, MarkBits(*index_).next_marked(unswept_)};
    unswept_.begin = gap.end;
    if (!unswept_.empty()) unswept_.begin += types.of(header_of(ref_at(gap.end))).size_of(ref_at(gap.end));
    swept_bytes_ += gap.size();
    if (gap.empty()) continue;
    heap_.poison(gap);
    free(gap);
  }
  return count;
}

bool FreeListOldGeneration::clear_marks(Budget& budget) { return marks_->clear_in_steps(uncleared_, budget); }

void FreeListOldGeneration::refill_to(Address top) {
  index_->clear({reserved_.begin, high_water_});
  high_water_ = std::max(high_water_, top);
  if (top > space_.range().end) space_.resize(capacity_ = align_up(top, kPageBytes) - reserved_.begin);
  space_.set_top(top);
  chunks_.clear();
  allocated_.clear();
  unswept_ = {};
  used_bytes_ = occupied().size();
  unindexed_.assign(occupied().empty() ? 0 : 1, occupied());
  finish_promotion();
}

void FreeListOldGeneration::resize(size_t wanted_bytes) {
  std::scoped_lock lock(mutex_);
  size_t capacity = sizing_.next_capacity(capacity_, used_bytes_, wanted_bytes);
  capacity_ = std::max(capacity, align_up(occupied().size(), kPageBytes));
  space_.resize(capacity_);
  has_grown_ = false;
}

void FreeListOldGeneration::survey(Survey& survey) const {
  Range committed{reserved_.begin, std::max(space_.top(), reserved_.begin + capacity_)};
  if (survey.wants_details()) {
    survey.area({"Old", Area::Kind::old, committed, used_bytes_, committed.size(), true});
    chunks_.for_each([&](Range chunk) { survey.free_cell(chunk); });
    if (space_.top() < committed.end) survey.free_cell({space_.top(), committed.end});
    return;
  }
  // In slices, so that a map shows where the chunks are. Garbage is in use until it is swept.
  constexpr size_t kSlices = 512;
  size_t slice_bytes = align_up(occupied().size() / kSlices + 1, kPageBytes);
  std::array<size_t, kSlices> free_bytes{};
  chunks_.for_each([&](Range chunk) {
    while (!chunk.empty()) {
      size_t slice = (chunk.begin - reserved_.begin) / slice_bytes;
      Address end = std::min(chunk.end, reserved_.begin + (slice + 1) * slice_bytes);
      free_bytes[slice] += end - std::exchange(chunk.begin, end);
    }
  });
  for (size_t slice = 0; slice * slice_bytes < occupied().size(); slice++) {
    Address begin = reserved_.begin + slice * slice_bytes;
    Range range{begin, std::min(begin + slice_bytes, space_.top())};
    survey.area({"Old", Area::Kind::old, range, range.size() - free_bytes[slice], range.size(), true});
  }
  survey.area({"Old", Area::Kind::old, {space_.top(), committed.end}});
}

}  // namespace gc
