#pragma once

#include <string>
#include <vector>

#include "gc/base/ref.h"

namespace gc {

enum class Shape : uint8_t { instance, value_array, ref_array };

/// How firmly a reference object holds its referent. Ordinary objects are `strong`.
enum class Strength : uint8_t { strong, soft, weak, final, phantom };

/// Where a reference object keeps what the reference processor reads and writes.
struct ReferenceLayout {
  uint32_t referent = 0;   ///< A Ref. It is not among the type's `ref_offsets`.
  uint32_t timestamp = 0;  ///< Soft only: an int64_t, the heap's soft clock at the last use.
  /// Final only: a Ref among `ref_offsets`. The processor points it at the reference itself when it hands that
  /// over, and from then on traces the referent like any other field.
  uint32_t inactive = 0;
};

/// What a host tells the heap about one type of object.
struct TypeDescription {
  std::string name{};
  Shape shape = Shape::instance;
  uint32_t instance_bytes = 0;  ///< With the header; a multiple of 8.
  uint8_t element_shift = 0;    ///< Arrays: log2 of an element's size.
  std::vector<uint32_t> ref_offsets{};
  Strength strength = Strength::strong;
  ReferenceLayout reference{};
};

}  // namespace gc
