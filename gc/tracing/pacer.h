#pragma once

#include "gc/config/option.h"
#include "gc/heap/context.h"

namespace gc {

inline constexpr Option kReservePercent{
    .name = "reserve_percent",
    .max = 100,
    .standard = 50,
    .help = "Starts a cycle with at least this share left of the memory that the last one left free.",
    .alias = "GCReservePercent"};

/// Starts each concurrent cycle early enough that it ends before the mutators run out of memory.
class Pacer {
 public:
  struct Occupancy {
    size_t used = 0;
    size_t pages = 0;      ///< The bytes that are not free for objects of any size.
    size_t allocated = 0;  ///< Since the run began.
  };

  Pacer(HeapContext& heap, size_t capacity);

  /// Why a cycle should start now, or "". Any thread may call this and the next three.
  std::string_view cause_to_start(Occupancy now) const;
  void request() { is_requested_ = true; }
  /// For Collector::work_per_byte.
  double work_per_byte(Occupancy now) const;
  /// For Collector::is_behind, while marking.
  bool is_behind(Occupancy now) const { return now.used > used_allowed_ || now.pages > pages_allowed_; }

  void start_cycle(Occupancy now);
  /// After each step of marking.
  void note_progress(size_t marked_bytes);
  /// Once a cycle or a full collection has freed all that it will.
  void finish_cycle(Occupancy now, size_t capacity);

 private:
  void set_triggers(Occupancy now, size_t capacity);

  Journal& journal_;
  size_t max_;
  size_t reserve_percent_;
  std::optional<Occupancy> at_start_;  ///< Of the cycle under way.
  size_t expected_bytes_ = 0;          ///< That the mutators will allocate during a cycle.
  std::atomic<size_t> used_trigger_{0};
  std::atomic<size_t> pages_trigger_{0};
  std::atomic<size_t> used_allowed_{0};
  std::atomic<size_t> pages_allowed_{0};
  std::atomic<bool> is_requested_{false};
};

}  // namespace gc
