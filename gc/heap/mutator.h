#pragma once

#include <atomic>
#include <span>

#include "gc/barriers/card_marker.h"
#include "gc/barriers/region_marker.h"
#include "gc/heap/local_allocator.h"
#include "gc/object/header.h"

namespace gc {

class Heap;

/// A `logging` barrier serves a concurrent marker. A `region` barrier does so too, and dirties the card of each
/// reference from one region to another. A `generic` one is whatever the collector's before_write, after_write and
/// read_weak do.
enum class BarrierKind : uint8_t { none, card, logging, region, generic };

/// What a barrier tells a concurrent marker of each store.
enum class Logging : uint8_t {
  off,
  old_values,  ///< Snapshot at the beginning (Yuasa, 1990): the reference that is overwritten.
  new_values,  ///< Incremental update (Dijkstra et al., 1978): the reference that is stored.
  holders,     ///< Incremental update (Steele, 1975): the object that is stored into.
};

/// One program thread's side of the heap: its allocation buffer, its barrier and its part in safepoints.
/// A thread is either running, and must poll, or in a safe region, where it touches no object and no root.
class Mutator {
 public:
  /// Joins the heap, in a safe region. The mutator must be in one again when it is destroyed. Neither waits for a
  /// pause.
  explicit Mutator(Heap& heap);
  ~Mutator();
  Mutator(const Mutator&) = delete;
  Mutator& operator=(const Mutator&) = delete;

  Heap& heap() const { return heap_; }

  /// A zeroed object from this thread's buffer, or null if allocate() is needed. Never collects.
  [[gnu::always_inline]] Ref try_allocate(TypeId type, size_t bytes) {
    return local_.take(bytes, [type](Address memory) { return make_object(memory, type); });
  }

  [[gnu::always_inline]] Ref try_allocate_array(TypeId type, uint32_t length, unsigned element_shift) {
    return set_length(try_allocate(type, array_bytes(length, element_shift)), length);
  }

  /// A zeroed object, or null if the heap is full even without its soft references. May collect.
  Ref allocate(TypeId type, size_t bytes) {
    Ref object = try_allocate(type, bytes);
    return object != Ref::null ? object : allocate_slowly(type, bytes);
  }

  Ref allocate_array(TypeId type, uint32_t length, unsigned element_shift) {
    return set_length(allocate(type, array_bytes(length, element_shift)), length);
  }

  /// The collector's write barrier, in two halves around any change to `slots` of `object`. Neither collects.
  void before_write(Ref object, std::span<Ref> slots) {
    if (logging_ == Logging::old_values || barrier_ == BarrierKind::generic) before_write_slowly(object, slots);
  }

  void after_write(Ref object, std::span<Ref> slots) {
    if (logging_ > Logging::old_values || barrier_ == BarrierKind::generic) after_write_slowly(object, slots);
    if (barrier_ == BarrierKind::card) {
      cards_.record_all(slots);
    } else if (barrier_ == BarrierKind::region) {
      for (Ref& slot : slots) regions_.record(slot, load(slot));
    }
  }

  void store(Ref object, Ref& slot, Ref value) {
    before_write(object, {&slot, 1});
    store_raw(slot, value);
    after_write(object, {&slot, 1});
  }

  /// store(), kept out of a host's hot code.
  void store_out_of_line(Ref object, Ref& slot, Ref value);

  const CardMarker& cards() const { return cards_; }
  const RegionMarker& regions() const { return regions_; }
  bool is_logging() const { return logging_ != Logging::off; }

  /// Reads a referent or a weak root that the program is about to hold strongly, which a concurrent marker must learn.
  Ref load_weak(Ref& slot) {
    return is_logging() || barrier_ == BarrierKind::generic ? load_weak_slowly(slot) : load(slot);
  }

  bool stop_requested() const { return stop_requested_.load(std::memory_order_relaxed); }

  /// Waits out the pause, if one is wanted. Objects may have moved afterwards.
  void poll() {
    if (stop_requested()) [[unlikely]]
      park();
  }

  // A mutator sets its flag and then reads the request; a collector does the reverse. So one sees the other.
  void enter_safe_region() {
    safe_.store(true);
    if (stop_requested_.load()) [[unlikely]]
      report_safe();
  }

  /// Waits while the mutators are stopped.
  void leave_safe_region() {
    safe_.store(false);
    if (stop_requested_.load()) [[unlikely]]
      park();
  }

  /// Any thread may ask.
  size_t allocated_bytes() const { return local_.allocated_bytes() + stressed_.allocated_bytes(); }

 private:
  friend class Safepoint;
  friend class Stepper;

  static Ref make_object(Address memory, TypeId type) {
    *reinterpret_cast<Header*>(memory) = Header::of_new(type);
    return ref_at(memory);
  }

  static Ref set_length(Ref array, uint32_t length) {
    if (array != Ref::null) field<uint32_t>(array, kArrayLengthOffset) = length;
    return array;
  }

  Ref allocate_slowly(TypeId type, size_t bytes);
  void before_write_slowly(Ref object, std::span<Ref> slots);
  void after_write_slowly(Ref object, std::span<Ref> slots);
  Ref load_weak_slowly(Ref& slot);
  /// Runs a barrier's slow path for so many slots, as collector time.
  void as_barrier(size_t slots, auto work);
  void log(Ref object);
  void log_each(std::span<Ref> slots);
  void hand_in_log();
  void report_safe();
  void park();

  std::atomic<bool> stop_requested_{false};
  std::atomic<bool> safe_{true};
  BarrierKind barrier_;
  Logging logging_ = Logging::off;
  CardMarker cards_;
  RegionMarker regions_;
  LocalAllocator local_;
  LocalAllocator stressed_;  ///< Stands in for `local_` under stress, so that each allocation is slow and is counted.
  size_t reported_at_ = 0;   ///< allocated_bytes() when the Pretoucher and the listeners last heard of it.
  size_t paced_at_ = 0;      ///< allocated_bytes() at the last Stepper::keep_pace().
  size_t index_ = 0;         ///< In the Safepoint's list.
  unsigned pauses_parked_ = 0;  ///< Counts from 1 while it is parked.
  unsigned slow_barriers_ = 0;
  Heap& heap_;
  size_t logged_ = 0;
  std::array<Ref, 256> log_{};
};

/// Lets collections go on while this thread blocks or runs code that does not touch the heap.
class SafeRegion {
 public:
  explicit SafeRegion(Mutator& mutator) : mutator_(mutator) { mutator_.enter_safe_region(); }
  ~SafeRegion() { mutator_.leave_safe_region(); }
  SafeRegion(const SafeRegion&) = delete;
  SafeRegion& operator=(const SafeRegion&) = delete;

 private:
  Mutator& mutator_;
};

}  // namespace gc
