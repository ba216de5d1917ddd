#pragma once

#include "gc/memory/mapping.h"

namespace gc {

/// A space that hands out pieces of itself to be filled with objects. Many threads call these functions at once.
class BufferSource {
 public:
  /// Free memory of `least` to `most` bytes, or an empty range.
  virtual Range claim(size_t least, size_t most) = 0;
  /// Takes back the unused end of what was claimed, if it can.
  virtual bool take_back(Range unused) = 0;
  /// Where the memory begins that has yet to take its page faults, or null if that is not known.
  virtual Address untouched() const { return nullptr; }

 protected:
  ~BufferSource() = default;
};

}  // namespace gc
