#pragma once

#include <vector>

#include "gc/object/header.h"
#include "vm/code/code.h"

namespace vm {

/// The types that a hot method's baseline code has met. They outlive it, to serve wherever the method is inlined.
class Profile {
 public:
  explicit Profile(const Code& baseline);

  /// The type that the bytecode at `position` mostly met, or 0.
  gc::TypeId usual_type(uint32_t position) const;

 private:
  struct Entry {
    uint32_t landmark;
    gc::TypeId type;
  };

  std::vector<Entry> entries_;  ///< By rising landmark.
};

}  // namespace vm
