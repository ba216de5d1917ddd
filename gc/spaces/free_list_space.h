#pragma once

#include <mutex>

#include "gc/heap/context.h"
#include "gc/spaces/mark_bits.h"
#include "gc/spaces/page_allocator.h"
#include "gc/spaces/size_classes.h"

namespace gc {

/// A space whose objects never move. It is cut into spans of pages, each holding the cells of one size class or one
/// large object. A span is swept lazily, when its class next needs cells, and by the mark bitmap alone: a dead
/// object is never read.
class FreeListSpace {
 public:
  /// `capacity` limits the bytes of spans, wherever in `range` they are.
  FreeListSpace(HeapContext& heap, Range range, size_t capacity);

  /// Null if there is no room. For a small size, `local` gets the other free cells of the span. Any thread may call it.
  Address allocate(LocalAllocator& local, size_t bytes);

  /// Clears the marks, for the first word of each live object to be marked.
  MarkBits start_marking();
  /// After marking: frees each span with no live object, and queues those with some dead ones to be swept.
  void start_sweeping();

  size_t capacity() const { return capacity_; }
  void resize(size_t capacity);
  /// The bytes of the cells and large objects that were alive at the last collection or were handed out since.
  size_t used_bytes() const { return used_bytes_.load(std::memory_order_relaxed); }
  /// The bytes of all spans, with their free cells.
  size_t span_bytes() const { return span_bytes_; }
  /// The part of those that is free, but only for objects of the span's own size.
  size_t hole_bytes() const { return span_bytes_ - std::min(span_bytes_, used_bytes()); }

  /// The cell that starts at `object`, unless it is known to be free.
  Range allocation_around(Ref object) const;

 private:
  /// There is one for each page. All but `first_page` means something only in the first page of a span.
  struct Span {
    uint32_t first_page;
    uint32_t pages;  ///< 0 if no span starts here.
    uint8_t size_class;
    bool unswept;
  };

  struct SizeClass {
    std::vector<Span*> unswept;
    Ref free_cells = Ref::null;  ///< For those who do not take a whole span's.
  };

  struct FreeCells {
    Ref first = Ref::null;
    size_t bytes = 0;
  };

  size_t large_reserve() const;
  Span* new_span(size_t bytes, size_t size_class);
  Span* span_to_sweep(size_t size_class);
  FreeCells sweep(const Span& span) const;
  size_t live_cells(const Span& span) const;

  Span* spans() const { return span_table_.as<Span>(); }
  size_t page_of(Address address) const { return (address - range_.begin) / kPageBytes; }
  Range memory_of(const Span& span) const;
  static size_t cell_bytes(const Span& span);

  HeapContext& heap_;
  Range range_;
  size_t capacity_;
  Mapping span_table_;
  MarkTable marks_;
  std::atomic<size_t> used_bytes_{0};

  std::mutex mutex_;
  PageAllocator pages_;
  std::array<SizeClass, kSizeClasses> classes_;
  size_t span_bytes_ = 0;
  size_t free_after_collection_;
  size_t largest_object_ = 0;
  Address high_water_;  ///< No span reaches past it.
};

}  // namespace gc
