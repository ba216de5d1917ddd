#pragma once

#include "gc/barriers/card_table.h"
#include "gc/events/usage.h"
#include "gc/generations/survivor_or_old.h"
#include "gc/spaces/buffer_source.h"

namespace gc {

/// The bottom of the heap, as the rest of a generational collector sees it, with the tables that a young collection
/// needs of it. As a BufferSource it gives room for promotion, and may grow for that.
class OldGeneration : public BufferSource {
 public:
  /// It may grow up to `young`, where the young generation begins.
  OldGeneration(HeapContext& heap, Address young)
      : heap_(heap),
        reserved_{heap.range().begin, young},
        cards_(heap.range(), young, heap.tables),
        starts_(reserved_, heap.tables, "object starts") {}
  virtual ~OldGeneration() = default;

  /// For any mutator. Null if there is no room without growing.
  virtual Address allocate(size_t bytes) = 0;

  virtual Usage usage() const = 0;
  /// A range from its beginning that holds all its objects.
  virtual Range occupied() const = 0;
  /// See Collector::allocation_around.
  virtual Range allocation_around(Ref object) const = 0;
  /// See Collector::hole_bytes.
  virtual std::optional<size_t> hole_bytes() const { return std::nullopt; }

  /// See Collector::survey.
  virtual void survey(Survey& survey) const {
    Usage now = usage();
    survey.area({"Old", Area::Kind::old, {reserved_.begin, reserved_.begin + now.committed}, now.used});
  }

  /// Before a young collection.
  virtual void start_promotion() {}
  /// Has `evacuator` trace from the slots on some dirty cards. Other workers do the same meanwhile, and promote.
  virtual void scan_cards(std::span<const uint32_t> cards, YoungEvacuator& evacuator) const = 0;
  /// After a young collection. Returns false if a full one must follow.
  virtual bool finish_promotion() { return true; }

  /// After a compaction, which filled it up to `top` and recorded starts().
  virtual void refill_to(Address top) = 0;
  /// After a full collection: applies the free ratios, and makes room for `wanted_bytes` if it can.
  virtual void resize(size_t wanted_bytes) = 0;

  /// For the Pretoucher: the new pages, its tables' too, that promoting `bytes` would write to.
  std::vector<Range> promotion_pages(size_t bytes) {
    Range fresh = fresh_pages(bytes);
    if (fresh.empty()) return {};
    return {fresh, cards_.memory_of(fresh), starts_.memory_of(fresh)};
  }

  /// All that it can grow to.
  Range reserved() const { return reserved_; }
  /// What promotion may use.
  size_t room() const { return reserved_.size() - usage().used; }

  CardTable& cards() { return cards_; }
  const CardTable& cards() const { return cards_; }
  ObjectStarts starts() const { return ObjectStarts(starts_); }

 protected:
  virtual Range fresh_pages(size_t bytes) = 0;

  HeapContext& heap_;
  Range reserved_;
  CardTable cards_;
  BlockTable<Ref> starts_;
};

}  // namespace gc
