#pragma once

#include <array>
#include <bit>

#include "gc/memory/mapping.h"

namespace gc {

/// Free chunks of any size, in one list for each power of two. A chunk holds its own link and size.
class ChunkLists {
 public:
  /// Anything smaller is lost until a sweep joins it to a neighbour.
  static constexpr size_t kLeastBytes = 2 * kWordBytes;

  void add(Range chunk) {
    if (chunk.size() < kLeastBytes) return;
    Ref& head = heads_[list_of(chunk.size())];
    link(ref_at(chunk.begin)) = {head, static_cast<uint32_t>(chunk.size() / kWordBytes)};
    head = ref_at(chunk.begin);
  }

  /// Takes out a whole chunk of at least `bytes`, from the list of the smallest that has one, or returns none.
  Range take(size_t bytes) {
    // Only the list that `bytes` falls in can have chunks that are too small. The more is wanted, the longer it looks.
    size_t tries = 2 + bytes / 64;
    for (size_t list = list_of(bytes); list < heads_.size(); list++) {
      for (Ref* entry = &heads_[list]; *entry != Ref::null; entry = &link(*entry).next) {
        Range chunk = range_of(*entry);
        if (chunk.size() >= bytes) {
          *entry = link(*entry).next;
          return chunk;
        }
        if (--tries == 0) break;
      }
    }
    return {};
  }

  /// The largest of the chunks that are first in their lists: more than half of the largest of all.
  size_t nearly_largest() const {
    size_t bytes = 0;
    for (Ref head : heads_) bytes = head == Ref::null ? bytes : range_of(head).size();
    return bytes;
  }

  void for_each(auto visit) const {
    for (Ref chunk : heads_) {
      for (; chunk != Ref::null; chunk = link(chunk).next) visit(range_of(chunk));
    }
  }

  void clear() { heads_.fill(Ref::null); }

 private:
  struct Link {
    Ref next;
    uint32_t words;
  };

  static Link& link(Ref chunk) { return field<Link>(chunk, 0); }
  static Range range_of(Ref chunk) { return {address_of(chunk), address_of(chunk) + link(chunk).words * kWordBytes}; }
  static size_t list_of(size_t bytes) { return std::bit_width(bytes / kWordBytes); }

  std::array<Ref, 33> heads_{};
};

}  // namespace gc
