#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace gc {

/// The edges that a tracer has yet to follow. It is two pointers, so that a loop can keep a copy in registers.
/// Its memory is reserved for the worst case, so it cannot overflow.
template <class Edge>
class EdgeStack {
 public:
  explicit EdgeStack(Edge* memory) : bottom_(memory), top_(memory) {}

  /// Has no branch to mispredict: the edge is always written, and only kept if it is wanted.
  void push_if(bool wanted, Edge edge) {
    *top_ = edge;
    top_ += wanted ? 1 : 0;
  }

  size_t size() const { return top_ - bottom_; }
  std::span<const Edge> edges() const { return {bottom_, top_}; }

  /// Removes the oldest edges, which lead to the most work. They stay readable until the next drain().
  std::span<const Edge> take_oldest(size_t count) {
    bottom_ += count;
    return {bottom_ - count, count};
  }

  /// Calls `follow` for each edge, and for those that it pushes in turn, but for no more than `budget`. An edge first
  /// waits in a short queue, so that what `prefetch` asked for is in the cache by the time that it is followed
  /// (Garner et al., ISMM 2007).
  [[gnu::always_inline]] void drain(size_t budget, auto prefetch, auto follow) {
    while (budget > 0 && size() > 0) {
      if (size() > 1) {
        budget -= follow_through_queue(budget, prefetch, follow);
        continue;
      }
      // A linked list has one edge at a time, which has nothing to overlap its wait with.
      do {
        top_ = bottom_;
        follow(*bottom_);
      } while (--budget > 0 && size() == 1);
    }
  }

 private:
  /// Goes on until the queue runs empty or the budget is spent. Returns how many edges it followed.
  [[gnu::always_inline]] size_t follow_through_queue(size_t budget, auto& prefetch, auto& follow) {
    constexpr size_t kQueueLength = 64;
    std::array<Edge, kQueueLength> queue;
    size_t head = 0;
    size_t tail = 0;
    do {
      while (tail - head < kQueueLength && top_ != bottom_) {
        Edge waiting = *--top_;
        prefetch(waiting);
        queue[tail++ % kQueueLength] = waiting;
      }
      follow(queue[head++ % kQueueLength]);
    } while (head != tail && head != budget);
    while (tail != head) *top_++ = queue[--tail % kQueueLength];
    return head;
  }

  Edge* bottom_;
  Edge* top_;
};

}  // namespace gc
