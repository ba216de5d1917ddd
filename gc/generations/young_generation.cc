#include "gc/generations/young_generation.h"

#include <fmt/core.h>

#include "gc/generations/options.h"

namespace gc {

YoungGeneration::YoungGeneration(HeapContext& heap, size_t default_limit)
    : heap_(heap),
      alignment_(heap.range().size() >= kHugePageBytes ? 64 << 10 : kPageBytes),
      new_ratio_(heap.settings.integer(kNewRatio)),
      survivor_ratio_(heap.settings.integer(kSurvivorRatio)) {
  const Settings& settings = heap.settings;
  size_t initial = settings.integer(kNewSize);
  size_t max = settings.integer(kMaxNewSize);
  max = std::max(initial, max != 0 ? max : std::min(settings.max_heap() / (new_ratio_ + 1), default_limit));
  if (initial == 0) initial = settings.initial_heap() / (new_ratio_ + 1);

  size_t largest = align_down(settings.max_heap() - alignment_, alignment_);
  if (max > largest) {
    warn(fmt::format("a young generation of {} leaves no room for the old one in a heap of {}; using {}",
                     format_size(max), format_size(settings.max_heap()), format_size(largest)));
  }
  max = std::clamp(align_down(max, alignment_), 3 * alignment_, largest);
  min_capacity_ = std::clamp(align_down(initial, alignment_), 3 * alignment_, max);
  settings.settle(kNewSize, static_cast<double>(min_capacity_));
  settings.settle(kMaxNewSize, static_cast<double>(max));
  reserved_ = {heap.range().end - max, heap.range().end};
  reset(divide(min_capacity_), 0);
}

YoungSizes YoungGeneration::divide(size_t capacity) const {
  size_t survivor = std::max(align_down(capacity / (survivor_ratio_ + 2), alignment_), alignment_);
  return {capacity - 2 * survivor, survivor};
}

YoungSizes YoungGeneration::sizes_beside(size_t old_capacity) const {
  return divide(std::clamp(align_down(old_capacity / new_ratio_, alignment_), min_capacity_, max_capacity()));
}

YoungSizes YoungGeneration::nearest_to(YoungSizes wanted) const {
  size_t survivor =
      std::clamp(align_up(wanted.survivor, alignment_), alignment_, align_down(max_capacity() / 3, alignment_));
  return {std::clamp(align_down(wanted.eden, alignment_), alignment_, max_capacity() - 2 * survivor), survivor};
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

void YoungGeneration::resize(YoungSizes sizes) {
  std::array<Range, 3> before = {low_.range(), eden_.range(), high_.range()};
  Range low{begin(), std::max(begin() + sizes.survivor, align_up(low_.top(), alignment_))};
  Range high = high_.used().empty() ? Range{reserved_.end - sizes.survivor, reserved_.end} : high_.range();
  Range eden{low.end, std::min(low.end + sizes.eden, high.begin)};
  sizes_ = {eden.size(), from_ == &low_ ? low.size() : high.size()};
  if (low == before[0] && eden == before[1] && high == before[2]) return;

  Address low_top = low_.top();
  low_.reset(low);
  low_.set_top(low_top);
  eden_.reset(eden);
  if (high_.used().empty()) high_.reset(high);
  if (eden.end < before[1].end || high.begin > before[2].begin) release({eden.end, high.begin});
}

void YoungGeneration::empty_all() {
  low_.reset({begin(), begin()});
  eden_.clear();
  high_.clear();
  from_ = &low_;
  to_ = &high_;
}

void YoungGeneration::reset(YoungSizes sizes, size_t wanted_bytes) {
  empty_all();
  sizes.eden = std::max(sizes.eden, align_up(wanted_bytes, alignment_));
  sizes.survivor = std::min(sizes.survivor, align_down((max_capacity() - sizes.eden) / 2, alignment_));
  resize(sizes);
}

void YoungGeneration::reset_for_full_heap(size_t leftover_bytes) {
  empty_all();
  sizes_ = divide(max_capacity());
  sizes_.survivor = std::min(sizes_.survivor, align_down(max_capacity() - leftover_bytes, alignment_));
  sizes_.eden = max_capacity() - 2 * sizes_.survivor;
  high_.reset({reserved_.end - sizes_.survivor, reserved_.end});
  eden_.reset({begin(), high_.range().begin});
  eden_.set_top(begin() + leftover_bytes);
}

size_t YoungGeneration::max_survivor_bytes() const {
  size_t by_ratio = std::min(usual_max_survivor(), (max_capacity() - sizes_.eden) / 2);
  return std::max(sizes_.survivor, by_ratio);
}

// What eden holds beyond its usual size is shown as being in the survivor space whose place it took.
Usage YoungGeneration::eden_usage() const {
  size_t max = std::max(sizes_.eden, max_capacity() - 2 * max_survivor_bytes());
  return {std::min(eden_.used().size(), sizes_.eden), sizes_.eden, max};
}

Usage YoungGeneration::survivor_usage() const {
  size_t in_eden = eden_.used().size();
  return {from_->used().size() + in_eden - std::min(in_eden, sizes_.eden), sizes_.survivor, max_survivor_bytes()};
}

void YoungGeneration::survey(Survey& survey) const {
  survey.area(eden_.area("Eden", Area::Kind::eden));
  survey.area(from_->area("From-space", Area::Kind::survivor));
  survey.area(to_->area("To-space", Area::Kind::survivor));
}

Range YoungGeneration::allocation_around(Ref object) const {
  for (Range used : used_ranges()) {
    if (used.contains(object)) return used;
  }
  return {};
}

}  // namespace gc
