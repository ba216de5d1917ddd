#pragma once

#include <algorithm>
#include <array>

#include "gc/object/header.h"

namespace gc {

/// A free cell is all zeros but for its link, which lies where an object has its hash. A null link stands for the next
/// cell in memory, so a zeroed run of cells is a list already. The last cell of a list links to itself.
inline Ref& link_of(Ref cell) { return reinterpret_cast<Ref&>(field<uint32_t>(cell, Header::kHashShift / 8)); }

/// Null after the last.
inline Ref next_free_cell(Ref cell, size_t cell_bytes) {
  Ref link = link_of(cell);
  if (link == Ref::null) [[likely]]
    return ref_at(address_of(cell) + cell_bytes);
  return link == cell ? Ref::null : link;
}

/// Zeroed memory that one thread allocates from with no lock: a buffer (TLAB) if a bump space fills it, or a free
/// list for each small size if a free-list space does.
class LocalAllocator {
 public:
  static constexpr size_t kMaxCellBytes = 256;
  /// A buffer is zeroed when it is handed out, and should still be in the cache when it is used.
  static constexpr size_t kMaxBufferBytes = 32 << 10;

  /// One that is not enabled is never filled, so that each object comes straight from its space.
  explicit LocalAllocator(bool enabled) : enabled_(enabled) {}
  bool enabled() const { return enabled_; }

  /// Calls `use` with room for an object, whose header it must write, or else returns null.
  [[gnu::always_inline]] Ref take(size_t bytes, auto use) {
    if (bytes <= room()) [[likely]] {
      Address start = cursor_;
      publish(cursor_, start + bytes);
      return use(start);
    }
    if (bytes > kMaxCellBytes) return Ref::null;
    Ref& head = free_cells_[bytes / kWordBytes];
    Ref cell = head;
    if (cell == Ref::null) return Ref::null;
    head = next_free_cell(cell, bytes);
    count(bytes);
    return use(address_of(cell));
  }

  size_t room() const { return limit_ - cursor_; }

  /// Buffers start small and double, so that a thread that allocates little holds little.
  size_t next_buffer_bytes() const { return std::clamp(2 * buffer_bytes_, kMinBufferBytes, kMaxBufferBytes); }

  void set_buffer(Address begin, Address end) {
    buffer_bytes_ = end - begin;
    count(buffer_bytes_ - room());
    publish(cursor_, begin);
    publish(limit_, end);
  }

  /// Counts a request for a cell, and says whether this thread makes enough of them to have a list of its own. If every
  /// thread had one, thousands could each pin a span with a single object.
  bool wants_cells(size_t cell_bytes) {
    constexpr uint8_t kEnough = 32;
    if (!enabled_ || cell_bytes > kMaxCellBytes) return false;
    uint8_t& requests = cell_requests_[cell_bytes / kWordBytes];
    if (requests < UINT8_MAX) requests++;
    return requests > kEnough;
  }

  void set_free_cells(size_t cell_bytes, Ref first) { free_cells_[cell_bytes / kWordBytes] = first; }

  /// Forgets all that it holds, which the next collection finds to be garbage.
  void retire() {
    set_buffer(nullptr, nullptr);
    free_cells_.fill(Ref::null);
    for (uint8_t& requests : cell_requests_) requests /= 2;
  }

  /// Adds an object that came from elsewhere to allocated_bytes().
  void count(size_t bytes) { publish(taken_, taken_ + bytes); }

  /// Exact unless its thread is allocating just now, when it may be off by a buffer.
  size_t allocated_bytes() const {
    size_t taken = peek(taken_);
    return taken - std::min({static_cast<size_t>(peek(limit_) - peek(cursor_)), kMaxBufferBytes, taken});
  }

 private:
  static constexpr size_t kMinBufferBytes = 2 << 10;

  // Plain loads and stores, but allocated_bytes() may run on any thread.
  template <class T>
  static void publish(T& member, T value) {
    std::atomic_ref(member).store(value, std::memory_order_relaxed);
  }
  template <class T>
  static T peek(const T& member) {
    return std::atomic_ref(const_cast<T&>(member)).load(std::memory_order_relaxed);
  }

  Address cursor_ = nullptr;
  Address limit_ = nullptr;
  size_t taken_ = 0;
  size_t buffer_bytes_ = 0;
  std::array<Ref, kMaxCellBytes / kWordBytes + 1> free_cells_{};
  std::array<uint8_t, kMaxCellBytes / kWordBytes + 1> cell_requests_{};
  bool enabled_;
};

}  // namespace gc
