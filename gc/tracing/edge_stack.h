#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <utility>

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
  /// waits while the batch before its own is followed, so that what `prefetch` asked for is in the cache by then
  /// (after Garner et al., ISMM 2007).
  [[gnu::always_inline]] void drain(size_t budget, auto prefetch, auto follow) {
    while (budget > 0 && size() > 0) {
      if (size() > 1) {
        budget -= follow_in_batches(budget, prefetch, follow);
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
  /// Goes on until no edge waits, or the budget is spent. Returns how many edges it followed.
  [[gnu::always_inline]] size_t follow_in_batches(size_t budget, auto& prefetch, auto& follow) {
    constexpr size_t kBatchLength = 64;
    std::array<Edge, 2 * kBatchLength> batches;
    Edge* ready = batches.data();
    Edge* waiting = ready + kBatchLength;
    size_t followed = 0;
    size_t ready_count = 0;
    do {
      size_t waiting_count = std::min({size(), kBatchLength, budget - followed - ready_count});
      for (size_t i = 0; i < waiting_count; i++) prefetch(waiting[i] = *--top_);
      for (Edge edge : std::span(ready, ready_count)) follow(edge);
      followed += std::exchange(ready_count, waiting_count);
      std::swap(ready, waiting);
    } while (ready_count != 0);
    return followed;
  }

  Edge* bottom_;
  Edge* top_;
};

}  // namespace gc
