#pragma once

#include <mutex>
#include <vector>

#include "gc/heap/barriers.h"
#include "gc/heap/context.h"

namespace gc {

/// What a barrier tells a concurrent marker of each store.
enum class Logging : uint8_t {
  off,
  old_values,  ///< Snapshot at the beginning (Yuasa, 1990): the reference that is overwritten.
  new_values,  ///< Incremental update (Dijkstra et al., 1978): the reference that is stored.
  holders,     ///< Incremental update (Steele, 1975): the object that is stored into.
};

/// What the mutators' barriers have logged for a concurrent marker.
class MarkingLog {
 public:
  explicit MarkingLog(Threads& threads) : threads_(threads) {}

  Logging logging() const { return logging_; }
  /// In a pause. FastPaths::is_marking must be true unless it is off.
  void set_logging(Logging logging) { logging_ = logging; }

  void add(std::span<const Ref> buffer);
  /// Swaps the entries for `empty`, whose memory is used again.
  void take(std::vector<Ref>& empty);

  bool is_empty() const { return is_empty_; }
  /// In a pause.
  std::span<const Ref> entries() const { return entries_; }

 private:
  friend class MarkingBarrier;

  Threads& threads_;
  Logging logging_ = Logging::off;
  std::mutex mutex_;
  std::vector<Ref> entries_;
  std::atomic<bool> is_empty_{true};
};

/// One mutator's slow paths while a marker runs. It logs to a buffer, which it hands in when that is full.
class MarkingBarrier : public SlowPaths {
 public:
  explicit MarkingBarrier(MarkingLog& log) : log_(log) {}

  void before_write(Ref object, std::span<Ref> slots) override;
  void after_write(Ref object, std::span<Ref> slots) override;
  void keep_alive(Ref object) override;
  void flush() override;

 private:
  void log(Ref object);

  MarkingLog& log_;
  size_t size_ = 0;
  std::array<Ref, 256> buffer_{};
};

}  // namespace gc
