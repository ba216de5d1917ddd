#include "lab/recordings/allocation.h"

#include <cmath>

namespace lab {

void Allocation::add_collection(gc::Interval time, Sizes heap, Sizes young) {
  if (std::isnan(heap.before + heap.after)) return;
  if (heap.before == heap.after && std::isnan(young.before)) return;
  knows_young_ |= !std::isnan(young.before);
  // What the old generation lost since the last collection, a concurrent sweep freed.
  freed_ += std::fmax((heap_after_ - young_after_) - (heap.before - young.before), 0);
  add_use(time.start, heap.before);
  freed_ += heap.before - heap.after;
  add_use(time.end, heap.after);
  heap_after_ = heap.after;
  young_after_ = young.after;
}

void Allocation::add_freed(double bytes) { freed_ += std::fmax(bytes, 0); }

void Allocation::add_use(double time, double used) {
  if (std::isnan(time + used)) return;
  // Times and sizes are rounded, but neither ever falls.
  Recording::Progress last = rows_.empty() ? Recording::Progress{0, 0} : rows_.back();
  // Rows that are this close, for the time so far, tell a window nothing more.
  constexpr double kResolution = 1e-4;
  if (rows_.size() > 1 && last.time - rows_.end()[-2].time < kResolution * last.time) rows_.pop_back();
  rows_.push_back({std::max(time, last.time), std::max(used + freed_, last.total)});
}

std::vector<Recording::Progress> Allocation::finish(bool starts_run) {
  if (!starts_run && !rows_.empty()) {
    double first = rows_[0].total;
    for (Recording::Progress& row : rows_) row.total -= first;
    if (rows_.back().total == 0) rows_.clear();
  }
  return std::move(rows_);
}

}  // namespace lab
