#pragma once

#include <optional>

#include "gc/barriers/cards.h"
#include "gc/barriers/log_table.h"
#include "gc/heap/context.h"

namespace gc {

/// A barrier that no collector uses, so that what its fast path costs can be measured alone (Yang et al., ISMM 2012).
/// It has real tables, and dirties real cards, but does no slow path's work.
class ExtraBarrier {
 public:
  explicit ExtraBarrier(HeapContext& heap);

  BarrierKind kind() const { return kind_; }
  const FastPaths& fast_paths() const { return paths_; }

 private:
  BarrierKind kind_;
  FastPaths paths_;
  std::optional<Cards> cards_;
  std::optional<LogTable> log_;
  std::vector<uint8_t*> cards_for_;
};

}  // namespace gc
