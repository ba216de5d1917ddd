#pragma once

#include <vector>

#include "gc/object/header.h"
#include "vm/interpreter/code.h"

namespace vm {

/// The types that a hot method's baseline code has met. They outlive it, to serve wherever the method is inlined.
class Profile {
 public:
  explicit Profile(const Code& baseline);

  /// The type that the bytecode at `position` has mostly met so far, or 0. The id may have passed to another class
  /// since, which makes a poor guess but no wrong one.
  static gc::TypeId usual_type(const Method& method, uint32_t position);

 private:
  struct Entry {
    uint32_t landmark;
    gc::TypeId type;
  };

  std::vector<Entry> entries_;  ///< By rising landmark.
};

}  // namespace vm
