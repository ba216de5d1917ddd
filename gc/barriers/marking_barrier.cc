#include "gc/barriers/marking_barrier.h"

namespace gc {

void MarkingBarrier::before_write(Ref /*object*/, std::span<Ref> slots) {
  if (log_.logging() != Logging::old_values) return;
  for (Ref& slot : slots) log(load_raw(slot));
}

void MarkingBarrier::after_write(Ref object, std::span<Ref> slots) {
  if (log_.logging() == Logging::holders) log(object);
  if (log_.logging() != Logging::new_values) return;
  for (Ref& slot : slots) log(load_raw(slot));
}

/// It may not be in the snapshot. Incremental update needs no help: it looks at the roots again.
void MarkingBarrier::keep_alive(Ref object) {
  if (log_.logging() == Logging::old_values) log(object);
}

void MarkingBarrier::log(Ref object) {
  if (object == Ref::null) return;
  buffer_[size_++] = object;
  if (size_ < buffer_.size()) return;
  flush();
  log_.threads_.wake_collector();
}

void MarkingBarrier::flush() { log_.add({buffer_.data(), std::exchange(size_, 0)}); }

void MarkingLog::add(std::span<const Ref> buffer) {
  if (buffer.empty()) return;
  std::scoped_lock lock(mutex_);
  entries_.insert(entries_.end(), buffer.begin(), buffer.end());
  is_empty_ = false;
}

void MarkingLog::take(std::vector<Ref>& empty) {
  std::scoped_lock lock(mutex_);
  entries_.swap(empty);
  is_empty_ = true;
}

}  // namespace gc
