#pragma once

#include <cstring>

#include "gc/base/ref.h"

namespace gc {

/// Moves from one to two pieces' worth of bytes, as the first and the last piece, which may overlap.
template <class Piece>
[[gnu::always_inline]] inline void move_two_pieces(Address to, Address from, size_t bytes) {
  Piece first;
  Piece last;
  std::memcpy(&first, from, sizeof(Piece));
  std::memcpy(&last, from + bytes - sizeof(Piece), sizeof(Piece));
  std::memcpy(to, &first, sizeof(Piece));
  std::memcpy(to + bytes - sizeof(Piece), &last, sizeof(Piece));
}

/// Does what memmove does. Most objects are so small that the call would cost more than the copy.
[[gnu::always_inline]] inline void move_bytes(Address to, Address from, size_t bytes) {
  using TwoWords [[gnu::vector_size(16)]] = uint64_t;
  using FourWords [[gnu::vector_size(32)]] = uint64_t;
  if (bytes >= 16 && bytes <= 32) {
    move_two_pieces<TwoWords>(to, from, bytes);
  } else if (bytes >= 32 && bytes <= 64) {
    move_two_pieces<FourWords>(to, from, bytes);
  } else {
    std::memmove(to, from, bytes);
  }
}

/// Copies all of an object but its header, which other threads may be trying to change.
[[gnu::always_inline]] inline void copy_body(Address to, Address from, size_t bytes) {
  if (bytes == 2 * kWordBytes) {
    std::memcpy(to + kWordBytes, from + kWordBytes, kWordBytes);
  } else {
    move_bytes(to + kWordBytes, from + kWordBytes, bytes - kWordBytes);
  }
}

}  // namespace gc
