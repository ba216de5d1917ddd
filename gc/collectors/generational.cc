// Generational collection (Ungar, 1984), with the policies of HotSpot's Serial collector. Most objects die young, so
// most collections copy only the young generation, and take the old objects on dirty cards as further roots.
// When the old generation fills, the whole heap is marked and compacted.

#include "gc/collectors/generational.h"

#include <fmt/core.h>

#include "gc/generations/options.h"

namespace gc {

Generational::Parts Generational::serial_or_parnew(const Settings& settings) {
  if (!settings.flag(kParallelYoung)) return {};
  return {.parallel_young = true, .young_names = {"ParNew", "Par Eden Space", "Par Survivor Space"}};
}

Generational::Generational(HeapContext& heap, const Parts& parts)
    : Collector(heap),
      parts_(parts),
      all_workers_(heap, parts.parallel_young || parts.parallel_old ? parallel_threads(heap.settings) : 1),
      one_worker_(heap, 1),
      young_(heap, parts.young_limit),
      old_(parts.make_old(heap, young_.begin(),
                          std::max(heap.settings.initial_heap(), young_.capacity()) - young_.capacity())),
      compactor_(heap, parts.parallel_old ? all_workers_ : one_worker_, parts.full_phases),
      threshold_(heap),
      pretenure_bytes_(heap.settings.integer(kPretenureSize)) {
  // What a Java program builds as it starts survives.
  constexpr size_t kStartUpBytes = 1536 << 10;
  size_t survivors = std::min(kStartUpBytes, young_.eden().capacity() / 4);
  size_t young_bytes = std::min(survivors, young_.to_space().capacity());
  expect_survivors(young_bytes, survivors - young_bytes);
}

Address Generational::allocate(LocalAllocator& local, size_t bytes) {
  if (old_is_full_) {
    Address memory = young_.eden().allocate(local, bytes);
    return memory != nullptr ? memory : old_->allocate(bytes);
  }
  return starts_old(bytes) ? old_->allocate(bytes) : young_.eden().allocate(local, bytes);
}

bool Generational::starts_old(size_t bytes) const {
  return bytes > young_.sizes().eden || (pretenure_bytes_ != 0 && bytes >= pretenure_bytes_);
}

bool Generational::should_collect_young() {
  if (promotion_is_safe()) return true;
  std::string reason = old_is_full_ ? "is full"
                                    : fmt::format("has {}K of room, and {}K may be promoted", old_->room() >> 10,
                                                  likely_promotion() >> 10);
  heap_.journal.explain("No young collection: the old generation " + reason);
  return false;
}

bool Generational::collect_young() {
  Workers& workers = parts_.parallel_young ? all_workers_ : one_worker_;
  Survivors survivors = scavenge(heap_, workers, young_, *old_, threshold_.age());
  if (!survivors.stranded) threshold_.update(survivors.ages, young_.to_space().capacity());
  return finish_young_collection(survivors);
}

bool Generational::finish_young_collection(const Survivors& survivors) {
  bool old_can_wait = old_->finish_promotion();
  promoted_.sample(survivors.promoted_bytes);

  if (survivors.stranded) {
    heap_.journal.pause().copying_failed = true;
    heap_.journal.explain("Promotion failed: a full collection must follow");
    return false;
  }
  young_.flip();
  adapt_sizes(survivors);
  expect_survivors(survivors.young_bytes, survivors.promoted_bytes);
  return old_can_wait;
}

void Generational::collect(size_t wanted_bytes) {
  bool replaces_young_collection = !promotion_is_safe();
  old_->cards().clean(old_->occupied());
  auto [low, eden, high] = young_.used_ranges();
  auto [filled, overflow] =
      compactor_.collect(std::array{old_->occupied(), low, eden, high}, old_->reserved(), old_->starts());
  old_->refill_to(filled.end);
  if (replaces_young_collection) reconsider_promotion();
  // Any old object may point at those that had to stay young.
  if (!overflow.empty()) old_->cards().dirty(filled);
  resize_generations(wanted_bytes, overflow.size());
  expect_survivors(0, promoted_.last());
}

/// Learns what the young collection would have promoted, or one burst of promotion could rule them out for ever.
void Generational::reconsider_promotion() {
  size_t survivors = 0;
  for (Range used : young_.used_ranges()) survivors += compactor_.live_bytes(used);
  if (survivors <= young_.to_space().capacity()) {
    promoted_ = {};
  } else {
    promoted_.sample(survivors - young_.to_space().capacity());
  }
}

void Generational::resize_generations(size_t wanted_bytes, size_t leftover_bytes) {
  size_t wanted_in_old = starts_old(wanted_bytes) || leftover_bytes != 0 ? wanted_bytes : 0;
  resize_old(wanted_in_old);
  Usage old = old_->usage();
  bool only_fits_young = wanted_in_old > old.committed - old.used && wanted_in_old < young_.max_capacity();
  old_is_full_ = leftover_bytes != 0 || only_fits_young;
  if (old_is_full_) {
    young_.reset_for_full_heap(leftover_bytes);
  } else {
    young_.reset(young_sizes(), wanted_bytes - wanted_in_old);
  }
}

void Generational::expect_survivors(size_t young_bytes, size_t promoted_bytes) {
  bool full_is_next = old_is_full_ || std::min(promoted_.padded(), young_.capacity()) > old_->room();
  std::vector<Range> pages = full_is_next
                                 ? compactor_.table_pages({old_->occupied(), young_.condemned(), young_.eden().range()})
                                 : old_->promotion_pages(promoted_bytes);
  pages.push_back(young_.to_space().fresh_pages(young_bytes));
  heap_.pretoucher.expect(std::move(pages), young_.eden().unused().size());
}

std::vector<Pool> Generational::pools() const {
  return {{parts_.young_names.eden, young_.eden_usage(), PoolRole::eden},
          {parts_.young_names.survivor, young_.survivor_usage(), PoolRole::survivor},
          {parts_.old_names.pool, old_->usage()}};
}

std::vector<PauseTotal> Generational::pause_kinds() const {
  return {{.name = parts_.young_names.collector, .kind = kYoungPause},
          {.name = parts_.old_names.collector, .kind = kFullPause}};
}

Range Generational::allocation_around(Ref object) const {
  return old_->reserved().contains(object) ? old_->allocation_around(object) : young_.allocation_around(object);
}

const char* Generational::check_slot(const Ref& slot) const {
  return old_->cards().misses(slot) ? "is young, but the card of the old slot that holds it is clean" : nullptr;
}

void Generational::survey(Survey& survey) const {
  young_.survey(survey);
  old_->survey(survey);
  old_->cards().survey(survey, old_->occupied());
}

namespace {

const Registration<Generational> kGenerational({
    .name = "generational",
    .summary = "Copies the young generation, and marks and compacts the old one",
    .options = {kNewRatio, kNewSize, kMaxNewSize, kSurvivorRatio, kTargetSurvivorPercent, kMaxTenuringThreshold,
                kPretenureSize, kMinFreePercent, kMaxFreePercent, kParallelYoung, kParallelThreads},
    .alias = "UseSerialGC",
});

}  // namespace
}  // namespace gc
