#include "gc/generations/young_generation.h"

#include <fmt/core.h>

#include "gc/generations/options.h"

namespace gc {

YoungGeneration::YoungGeneration(HeapContext& heap)
    : heap_(heap),
      alignment_(heap.range().size() >= kHugePageBytes ? 64 << 10 : kPageBytes),
      new_ratio_(heap.settings.integer(kNewRatio)),
      survivor_ratio_(heap.settings.integer(kSurvivorRatio)) {
  const Settings& settings = heap.settings;
  size_t initial = settings.integer(kNewSize);
  size_t max = settings.integer(kMaxNewSize);
  max = std::max(initial, max != 0 ? max : settings.max_heap() / (new_ratio_ + 1));
  if (initial == 0) initial = settings.initial_heap() / (new_ratio_ + 1);

  size_t largest = align_down(settings.max_heap() - alignment_, alignment_);
  if (max > largest) {
    warn(fmt::format("a young generation of {} leaves no room for the old one in a heap of {}; using {}",
                     format_size(max), format_size(settings.max_heap()), format_size(largest)));
  }
  max = std::clamp(align_down(max, alignment_), 3 * alignment_, largest);
  capacity_ = min_capacity_ = std::clamp(align_down(initial, alignment_), 3 * alignment_, max);
  reserved_ = {heap.range().end - max, heap.range().end};
  reset(0, 0, false);
}

size_t YoungGeneration::survivor_bytes(size_t capacity) const {
  return std::max(align_down(capacity / (survivor_ratio_ + 2), alignment_), alignment_);
}

Range YoungGeneration::condemned() const {
  return from_ == &low_ ? Range{begin(), eden_.top()} : Range{eden_.range().begin, high_.top()};
}

void YoungGeneration::flip() {
  for (BumpSpace* space : {&eden_, from_}) {
    heap_.poison(space->used());
    space->clear();
  }
  std::swap(from_, to_);
}

void YoungGeneration::reset(size_t old_capacity, size_t leftover_bytes, bool old_is_full) {
  size_t capacity = old_is_full ? reserved_.size() : align_down(old_capacity / new_ratio_, alignment_);
  capacity = std::clamp(capacity, min_capacity_, reserved_.size());
  release({begin() + capacity, begin() + capacity_});
  capacity_ = capacity;

  Address end = begin() + capacity;
  low_.reset({begin(), begin() + (old_is_full ? 0 : survivor_bytes(capacity))});
  high_.reset({end - survivor_bytes(capacity), end});
  eden_.reset({low_.range().end, high_.range().begin});
  eden_.set_top(eden_.top() + leftover_bytes);
  from_ = &low_;
  to_ = &high_;
}

// What eden holds beyond its usual size is shown as being in the survivor space whose place it took.
Pool YoungGeneration::eden_pool() const {
  size_t committed = eden_bytes(capacity_);
  size_t max = std::max(committed, eden_bytes(reserved_.size()));
  return {"Eden Space", {std::min(eden_.used().size(), committed), committed, max}, PoolRole::eden};
}

Pool YoungGeneration::survivor_pool() const {
  size_t in_eden = eden_.used().size();
  size_t used = from_->used().size() + in_eden - std::min(in_eden, eden_bytes(capacity_));
  return {"Survivor Space", {used, survivor_bytes(capacity_), survivor_bytes(reserved_.size())}, PoolRole::survivor};
}

Range YoungGeneration::allocation_around(Ref object) const {
  for (Range used : used_ranges()) {
    if (used.contains(object)) return used;
  }
  return {};
}

}  // namespace gc
