#pragma once

#include <deque>
#include <mutex>

#include "gc/events/survey.h"
#include "gc/heap/budget.h"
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
  /// Concurrent marking takes a spare bitmap, since spans are still being swept by the last one.
  enum class Marking : uint8_t { stopped, concurrent };

  /// `capacity` limits the bytes of spans, wherever in `range` they are.
  FreeListSpace(HeapContext& heap, Range range, size_t capacity, Marking marking = Marking::stopped);

  /// Null if there is no room. `local` may get the other free cells of the span. Any thread may call it.
  Address allocate(LocalAllocator& local, size_t bytes);

  /// Clears the marks, for the first word of each live object to be marked.
  MarkBits start_marking();
  /// After marking: frees each span with no live object, and queues those with some dead ones to be swept.
  void start_sweeping();

  /// The same in four parts, for a cycle that mutators allocate through. The first two are for pauses, and the others
  /// for steps, which return true when they are done. start_marking() abandons the cycle.
  MarkBits start_concurrent_marking(bool allocate_black);
  void finish_concurrent_marking();
  bool free_empty_spans(Budget& budget);
  bool clear_spare_marks(Budget& budget);

  void release_free_pages() const { pages_.release_free(); }

  /// All memory that objects have ever been in.
  Range touched() const { return {range_.begin, high_water_}; }
  size_t capacity() const { return capacity_; }
  void resize(size_t capacity);
  /// The bytes of the cells and large objects that were alive at the last collection or were handed out since.
  size_t used_bytes() const {
    size_t freed = freed_bytes_;
    return handed_out_bytes_ - freed;
  }
  /// The bytes of all cells and large objects that were ever handed out.
  size_t handed_out_bytes() const { return handed_out_bytes_; }
  /// The bytes of all spans, with their free cells.
  size_t span_bytes() const { return span_bytes_; }
  /// The part of those that is free, but only for objects of the span's own size.
  size_t hole_bytes() const {
    size_t spans = span_bytes_;
    return spans - std::min(spans, used_bytes());
  }

  /// The cell that starts at `object`, unless it is known to be free.
  Range allocation_around(Ref object) const;

  /// Shows each span as an area of that kind, the free pages between them, and the free lists.
  void survey(Survey& survey, Area::Kind kind) const;

 private:
  /// There is one for each page. All but `first_page` means something only in the first page of a span.
  struct Span {
    uint32_t first_page;
    uint32_t pages;  ///< 0 if no span starts here.
    uint8_t size_class;
    uint32_t swept_after;  ///< The number of markings that there had been when it was made or last swept.
  };

  struct SizeClass {
    std::deque<Span*> unswept;
    Ref free_cells = Ref::null;  ///< For those who do not take a whole span's.
  };

  struct FreeCells {
    Ref first = Ref::null;
    size_t bytes = 0;
  };

  size_t page_reserve() const;
  Span* new_span(size_t bytes, size_t size_class);
  Span* span_to_sweep(size_t size_class);
  FreeCells timed_sweep(const Span& span, bool blacken, Address untouched) const;
  FreeCells sweep(const Span& span, bool blacken) const;
  Address hand_out(Address cell, size_t bytes);
  void restart_sweep();
  void free_empty_spans_before(Address end);
  size_t live_cells(const Span& span) const;

  Span* spans() const { return span_table_.as<Span>(); }
  size_t page_of(Address address) const { return (address - range_.begin) / kPageBytes; }
  Range memory_of(const Span& span) const;
  static size_t cell_bytes(const Span& span);

  HeapContext& heap_;
  Range range_;
  size_t capacity_;
  Mapping span_table_;
  std::unique_ptr<MarkTable> marks_;
  std::unique_ptr<MarkTable> spare_marks_;
  uint32_t markings_ = 0;
  bool allocates_black_ = false;
  std::atomic<size_t> handed_out_bytes_{0};
  std::atomic<size_t> freed_bytes_{0};

  Range unvisited_;            ///< By free_empty_spans().
  Range uncleared_;            ///< In `spare_marks_`.
  size_t unmarked_bytes_ = 0;  ///< All that was handed out before the last marking ended, less the live cells seen.

  std::mutex mutex_;
  PageAllocator pages_;
  std::array<SizeClass, kSizeClasses> classes_;
  std::atomic<size_t> span_bytes_{0};
  size_t handed_out_at_marking_ = 0;
  size_t largest_object_ = 0;
  Address high_water_;  ///< No span reaches past it.
};

}  // namespace gc
