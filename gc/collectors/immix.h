#pragma once

#include "gc/heap/collector.h"
#include "gc/heap/pinning.h"
#include "gc/spaces/copy_allocator.h"
#include "gc/spaces/immix_space.h"
#include "gc/spaces/sizing.h"
#include "gc/threads/workers.h"

namespace gc {

/// Immix. Its generational forms have the same space and the same full collection.
class Immix : public Collector, public Pinning {
 public:
  /// Its own, followed by those that a subclass adds.
  static std::vector<Option> options(std::initializer_list<Option> more = {});

  explicit Immix(HeapContext& heap);

  Address allocate(LocalAllocator& local, size_t bytes) override { return space_.allocate(local, bytes); }
  void collect(size_t wanted_bytes) override;

  void pin(Ref object) override { space_.pin(object, 1); }
  void unpin(Ref object) override { space_.pin(object, -1); }

  std::vector<Pool> pools() const override { return {{"Heap", usage()}}; }
  std::optional<size_t> hole_bytes() const override { return space_.occupied_bytes() - space_.used_bytes(); }
  Range allocation_around(Ref object) const override { return space_.allocation_around(object); }
  void survey(Survey& survey) const override { space_.survey(survey); }

 protected:
  /// If so, it depends on free blocks, and a full collection traces again if it must to have some.
  virtual bool evacuates_young_blocks() const { return false; }
  /// The first trace of a full collection, and its sweep.
  virtual void trace_whole_heap();
  /// The end of a full collection.
  virtual void plan_after_full(size_t wanted_bytes, size_t skipped_hole_bytes);

  /// Marks, evacuates the candidates as far as there is room, and sweeps. Returns the bytes copied.
  size_t mark_and_evacuate(CopyAllocator::Room room);

  void resize(size_t wanted_bytes);
  bool may_defragment() const;
  /// Just after a sweep: whether to pick candidates. If so, it notes why for the log.
  bool finds_fragmentation(size_t skipped_hole_bytes);
  Usage usage() const;

  Sizing sizing_;
  ImmixSpace space_;
  Workers workers_;

 private:
  void mark();
  void regain_free_blocks(size_t skipped_hole_bytes);
  void make_room_for(size_t bytes);
  void defragment(std::string_view reason, const CopyAllocator::Room& room = {});
  void defragment_into_holes(std::string_view reason);
  void sweep();
  size_t tolerable_waste() const;
  std::string_view reason_to_defragment(size_t skipped_hole_bytes) const;

  std::string_view reason_;  ///< Why the space has candidates.
};

}  // namespace gc
