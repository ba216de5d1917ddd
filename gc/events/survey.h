#pragma once

#include <functional>
#include <string>

#include "gc/base/range.h"

namespace gc {

/// A stretch of the heap that has one purpose, such as eden, a region or a span of cells.
struct Area {
  enum class Kind : uint8_t { free, general, eden, survivor, old, large };

  std::string_view name;  ///< A literal.
  Kind kind = Kind::general;
  Range range;
  size_t used_bytes = 0;
  /// If not 0, it is cut into cells of this size, and its free bytes are holes among them. Otherwise they come last.
  size_t cell_bytes = 0;
  bool keeps_garbage = false;  ///< Objects that were found dead still take up its room.
};

/// What a collector shows of its heap, for the heap map and the viewer. No mutator and no step runs meanwhile.
class Survey {
 public:
  /// In any order, and no two overlap.
  virtual void area(const Area& area) = 0;

  /// A collector may skip the calls below unless this is true, which it is only for small heaps.
  virtual bool wants_details() const { return false; }
  virtual void free_cell(Range /*cell*/) {}
  virtual void dirty_card(Range /*card*/) {}
  /// A slot that is in the remembered set of the area that it points into.
  virtual void remembered(const Ref& /*slot*/) {}
  /// Objects that wait for something, as in a buffer of decrements.
  virtual void queue(std::string_view /*name*/, std::span<const Ref> /*objects*/) {}
  virtual void reference_counts(const std::function<size_t(Ref)>& /*count_of*/) {}

 protected:
  ~Survey() = default;
};

}  // namespace gc
