#pragma once

#include <mutex>
#include <vector>

#include "gc/heap/mutator.h"

namespace gc {

/// What the mutators' barriers have logged for a concurrent marker. Each hands its buffer in when that is full, and
/// at the start of every pause.
class BarrierLog {
 public:
  Logging logging() const { return logging_; }
  /// In a pause. The mutators follow it from the end of that pause.
  void set_logging(Logging logging) { logging_ = logging; }

  void add(std::span<const Ref> buffer) {
    if (buffer.empty()) return;
    std::scoped_lock lock(mutex_);
    entries_.insert(entries_.end(), buffer.begin(), buffer.end());
    is_empty_ = false;
  }

  /// Swaps the entries for `empty`, whose memory is used again.
  void take(std::vector<Ref>& empty) {
    std::scoped_lock lock(mutex_);
    entries_.swap(empty);
    is_empty_ = true;
  }

  bool is_empty() const { return is_empty_; }
  /// In a pause.
  std::span<const Ref> entries() const { return entries_; }

 private:
  Logging logging_ = Logging::off;
  std::mutex mutex_;
  std::vector<Ref> entries_;
  std::atomic<bool> is_empty_{true};
};

}  // namespace gc
