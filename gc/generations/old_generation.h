#pragma once

#include <mutex>

#include "gc/barriers/card_table.h"
#include "gc/heap/usage.h"
#include "gc/spaces/bump_space.h"
#include "gc/spaces/sizing.h"

namespace gc {

/// A contiguous old generation at the bottom of the heap, with the tables that a young collection needs of it.
class OldGeneration {
 public:
  /// It may grow up to `young`, where the young generation begins.
  OldGeneration(HeapContext& heap, Address young, size_t initial_bytes);

  /// For a mutator. Null if there is no room without growing.
  Address allocate(size_t bytes);

  const BumpSpace& space() const { return space_; }
  CardTable& cards() { return cards_; }
  const CardTable& cards() const { return cards_; }
  ObjectStarts starts() const { return ObjectStarts(starts_); }

  /// All that it can grow to.
  Range reserved() const { return reserved_; }
  /// What promotion may use.
  Range room() const { return {space_.top(), reserved_.end}; }

  /// After a collection has filled it up to `top`. Returns whether it had to grow for that.
  bool fill_to(Address top);
  /// After a full collection: applies the free ratios, and makes room for `wanted_bytes` if it can.
  void resize(size_t wanted_bytes);

  /// Takes the page faults now that promoting `bytes` would cause.
  void populate(size_t bytes, bool huge_pages);

  Pool pool() const { return {"Tenured Gen", {space_.used().size(), space_.capacity(), reserved_.size()}}; }

 private:
  Range reserved_;
  Sizing sizing_;
  BumpSpace space_;
  CardTable cards_;
  BlockTable<Ref> starts_;
  std::mutex mutex_;
};

}  // namespace gc
