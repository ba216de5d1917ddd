#pragma once

#include <atomic>
#include <span>

#include "gc/object/header.h"

namespace gc {

class Heap;

/// One program thread's side of the heap: its allocation buffer, its barrier and its part in safepoints.
/// A thread is either running, and must poll, or in a safe region, where it touches no object and no root.
class Mutator {
 public:
  /// Joins the heap, in a safe region. The mutator must be in one again when it is destroyed.
  explicit Mutator(Heap& heap);
  ~Mutator();
  Mutator(const Mutator&) = delete;
  Mutator& operator=(const Mutator&) = delete;

  Heap& heap() const { return heap_; }

  /// A zeroed object from this thread's buffer, or null if allocate() is needed. Never collects.
  Ref try_allocate(TypeId type, size_t bytes) {
    if (bytes > static_cast<size_t>(limit_ - cursor_)) return Ref::null;
    Ref object = ref_at(cursor_);
    cursor_ += bytes;
    field<Header>(object, 0) = Header::of_new(type);
    return object;
  }

  Ref try_allocate_array(TypeId type, uint32_t length, unsigned element_shift) {
    Ref array = try_allocate(type, array_bytes(length, element_shift));
    if (array != Ref::null) field<uint32_t>(array, kArrayLengthOffset) = length;
    return array;
  }

  /// A zeroed object, or null if the heap is full even without its soft references. May collect.
  Ref allocate(TypeId type, size_t bytes);
  Ref allocate_array(TypeId type, uint32_t length, unsigned element_shift);

  /// The collector's write barrier, in two halves around any change to `slots` of `object`. Neither collects.
  void before_write(Ref object, std::span<Ref> slots);
  void after_write(Ref object, std::span<Ref> slots);

  void store(Ref object, Ref& slot, Ref value) {
    before_write(object, {&slot, 1});
    store_raw(slot, value);
    after_write(object, {&slot, 1});
  }

  /// Reads a referent or a weak root that the program is about to hold strongly, which a concurrent marker must learn.
  Ref load_weak(Ref& slot);

  bool stop_requested() const { return stop_requested_.load(std::memory_order_relaxed); }

  /// Waits out the pause, if one is wanted. Objects may have moved afterwards.
  void poll() {
    if (stop_requested()) [[unlikely]] {
      enter_safe_region();
      leave_safe_region();
    }
  }

  void enter_safe_region();
  /// Waits while the mutators are stopped.
  void leave_safe_region();

  size_t allocated_bytes() const;

 private:
  Address cursor_ = nullptr;
  Address limit_ = nullptr;
  std::atomic<bool> stop_requested_{false};
  Heap& heap_;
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
