#include "gc/regions/policy.h"

#include <fmt/core.h>

#include <cmath>

#include "gc/generations/options.h"
#include "gc/regions/options.h"

namespace gc {
namespace {

/// No prediction is exact, so a pause that aimed at the goal itself would miss it too often.
constexpr double kAim = 0.7;

}  // namespace

RegionPolicy::RegionPolicy(HeapContext& heap, RegionHeap& space, Candidates& candidates)
    : heap_(heap),
      space_(space),
      candidates_(candidates),
      tenuring_(heap),
      sizing_(heap, heap.settings.initial_heap(), heap.settings.max_heap()),
      aim_ms_(kAim * heap.settings.number(kPauseGoal)) {
  const Regions& regions = space.regions;
  auto settle = [&](const Option& size, const Option& percent, size_t capacity) {
    heap.settings.settle(size, static_cast<double>(regions_of(size, percent, capacity) * regions.region_bytes()));
  };
  settle(kLeastYoungSize, kMinYoungPercent, regions.capacity());
  settle(kGreatestYoungSize, kMaxYoungPercent, regions.max_capacity());
  plan();
}

double RegionPolicy::young_cost(size_t eden_regions) const {
  return survivors_.cost() + model_.cost_per_eden_byte() * eden_regions * space_.regions.region_bytes();
}

size_t RegionPolicy::copy_regions(size_t eden_regions) const {
  // Running out is far worse than a smaller eden. And the last survivor region and the last old one are never full.
  constexpr double kMargin = 1.2;
  constexpr size_t kPartlyFilled = 2;
  double survival = std::min(kMargin * model_.survival(), 1.0);
  return std::ceil(survival * eden_regions +
                   kMargin * space_.regions.regions_for(survivors_.bytes + planned_old_bytes_)) +
         kPartlyFilled;
}

void RegionPolicy::expect_copies() {
  // The model is cautious and slow to forget, and pages that no pause needs stay resident. So go by the last pause,
  // scaled to this eden. Any program's start leaves some survivors, which say nothing of what follows.
  constexpr size_t kStartBytes = 1 << 20;
  const Regions& regions = space_.regions;
  size_t scaled = (last_copied_bytes_ - std::min(last_copied_bytes_, kStartBytes)) * eden_target_ / last_young_regions_;
  size_t count =
      std::min(copy_regions(eden_target_), regions.regions_for(last_copied_bytes_ + scaled + planned_old_bytes_) + 1);
  heap_.pretoucher.expect(space_.pages_for_copies(count), eden_target_ * regions.region_bytes());
}

size_t RegionPolicy::max_survivor_regions() const {
  size_t ratio = heap_.settings.integer(kSurvivorRatio);
  return (eden_target_ + space_.regions.count(RegionKind::survivor) + ratio - 1) / ratio;
}

bool RegionPolicy::can_spare(size_t regions) const {
  return space_.regions.available() >= regions + likely_copy_regions();
}

bool RegionPolicy::may_grow_eden() const {
  size_t eden = space_.regions.count(RegionKind::eden);
  return eden == 0 || (eden < eden_target_ && space_.regions.available() > copy_regions(eden + 1));
}

size_t RegionPolicy::old_bytes() const {
  const Regions& regions = space_.regions;
  return (regions.count(RegionKind::old) + regions.count(RegionKind::humongous)) * regions.region_bytes();
}

size_t RegionPolicy::likely_promotion() const {
  const Regions& regions = space_.regions;
  return model_.usual_survival() * regions.count(RegionKind::eden) * regions.region_bytes();
}

bool RegionPolicy::marking_is_due(size_t more_bytes) const {
  // Live objects alone may be over the threshold. Then another cycle is of no use until more have become old.
  const Regions& regions = space_.regions;
  size_t least_growth = std::min(regions.capacity() / 20, regions.available() / 4) * regions.region_bytes();
  return old_bytes() + more_bytes > std::max(marking_threshold_, old_bytes_after_cycle_ + least_growth);
}

CollectionSet RegionPolicy::choose_collection_set() {
  pause_start_ms_ = heap_.journal.now_ms() - heap_.journal.pause().to_safepoint_ms;
  CollectionSet set;
  eden_bytes_ = 0;
  for (Region& region : space_.regions.committed()) {
    if (region.is_young()) set.young.push_back(&region);
    if (region.kind == RegionKind::eden) eden_bytes_ += region.used_bytes();
  }
  set.max_survivor_regions = max_survivor_regions();
  set.tenuring_threshold = cards_dominate_ ? 0 : tenuring_.age();
  if (cards_dominate_) heap_.journal.explain("All survivors are promoted: the cards that they keep dirty cost more");
  if (candidates_.are_ready()) add_old_regions(set);
  add_humongous_regions(set);
  return set;
}

void RegionPolicy::add_old_regions(CollectionSet& set) {
  const Regions& regions = space_.regions;
  size_t eden = regions.count(RegionKind::eden);
  size_t most = std::max(candidates_.share(), regions.capacity() * heap_.settings.integer(kMixedRegionsPercent) / 100);
  // The goal gives way once the reserve is in use, or a full collection would break it far worse. And eden may have
  // been too large already when the candidates became known.
  bool is_pressed = regions.available() + eden < regions.capacity() * heap_.settings.integer(kReservePercent) / 100;
  size_t least = is_pressed ? candidates_.share() : eden <= eden_target_ ? 1 : 0;
  planned_old_bytes_ = 0;
  size_t room = (regions.available() - std::min(regions.available(), copy_regions(eden))) * regions.region_bytes();

  double cost = young_cost(eden);
  size_t live = 0;
  size_t gain = 0;
  const char* limit = "no candidate is left";
  for (Region* region : candidates_.best_first()) {
    bool is_late = model_.predict_ms(cost + Candidates::cost_of(*region), true) > aim_ms_ && set.old.size() >= least;
    bool lacks_room = live + region->live_bytes() > room && !set.old.empty();
    if (is_late || lacks_room || set.old.size() == most) {
      limit = is_late      ? "another would break the pause goal"
              : lacks_room ? "another would find no room"
                           : "that is the most for one pause";
      break;
    }
    set.old.push_back(region);
    cost += Candidates::cost_of(*region);
    live += region->live_bytes();
    gain += candidates_.gain_of(*region);
  }
  heap_.journal.explain(fmt::format(
      "Took the {} of {} candidates with the most garbage for their cost ({}K live, {}K to gain, pause of {:.1f}ms "
      "predicted): {}",
      set.old.size(), candidates_.best_first().size(), live >> 10, gain >> 10, model_.predict_ms(cost, true), limit));
  candidates_.remove_best(set.old.size());
}

void RegionPolicy::add_humongous_regions(CollectionSet& set) {
  // One that many slots have held is unlikely to die soon, and is not worth tracking.
  constexpr size_t kMostRememberedSlots = 64;
  for (Region& region : space_.regions.committed()) {
    if (region.kind != RegionKind::humongous || region.tracking != Tracking::complete) continue;
    if (region.starts_value_array(heap_.types) && region.remembered.size() <= kMostRememberedSlots) {
      set.humongous.push_back(&region);
    } else {
      space_.remembered.forget(region);
    }
  }
}

void RegionPolicy::learn(const CollectionSet& set, const Evacuated& evacuated) {
  double now_ms = heap_.journal.now_ms();
  size_t region_bytes = space_.regions.region_bytes();
  bool is_mixed = !set.old.empty();
  model_.learn_time(now_ms - pause_start_ms_, evacuated.work.cost(), is_mixed);
  // An eden that was cut short says little of a full one, and a mixed pause does not tell eden's part from the rest.
  if (!is_mixed && eden_bytes_ >= std::max(eden_target_ / 4, size_t{1}) * region_bytes / 2) {
    // The survivors of the last pause are not told apart from eden's, and count as part of it.
    size_t young_bytes = eden_bytes_ + survivors_.bytes;
    model_.learn_eden(young_bytes, evacuated.failed_regions != 0 ? young_bytes : evacuated.work.bytes,
                      evacuated.work.cost());
  }
  if (now_ms > last_pause_end_ms_) {
    size_t humongous_bytes =
        (space_.taken_by_mutators() - std::min(space_.taken_by_mutators(), set.young.size())) * region_bytes;
    if (!is_mixed) old_bytes_per_ms_.sample((evacuated.old_bytes + humongous_bytes) / (now_ms - last_pause_end_ms_));
    pause_share_.sample((now_ms - pause_start_ms_) / (now_ms - last_pause_end_ms_));
  }
  last_pause_end_ms_ = now_ms;
  last_copied_bytes_ = evacuated.work.bytes;
  last_young_regions_ = std::max<size_t>(set.young.size(), 1);
  survivors_ = {.objects = evacuated.survivor_objects, .bytes = evacuated.survivor_bytes};
  cards_dominate_ = !is_mixed && evacuated.work.is_mostly_cards();
  tenuring_.update(evacuated.ages, set.max_survivor_regions * region_bytes);
  old_bytes_after_cycle_ = std::min(old_bytes_after_cycle_, old_bytes());
  grow_if_pressed();
}

void RegionPolicy::note_cycle_end() {
  cycle_ms_.sample(heap_.journal.now_ms() - cycle_start_ms_);
  old_bytes_after_cycle_ = old_bytes();
  apply_free_ratios(0);
}

void RegionPolicy::note_full_collection(size_t wanted_bytes) {
  survivors_ = {};
  old_bytes_after_cycle_ = old_bytes();
  last_pause_end_ms_ = heap_.journal.now_ms();
  apply_free_ratios(wanted_bytes);
}

void RegionPolicy::apply_free_ratios(size_t wanted_bytes) {
  Regions& regions = space_.regions;
  size_t used = regions.capacity() - regions.count(RegionKind::free);
  regions.resize(regions.regions_for(
      sizing_.next_capacity(regions.capacity() * regions.region_bytes(), used * regions.region_bytes(), wanted_bytes)));
}

void RegionPolicy::grow_if_pressed() {
  // HotSpot's rule: pauses may take a share of the time that is the smaller, the more the heap can still grow.
  constexpr double kLeastShare = 0.01;
  constexpr size_t kStepsToMax = 5;
  Regions& regions = space_.regions;
  size_t capacity = regions.capacity();
  size_t uncommitted = regions.max_capacity() - capacity;
  double scale = std::min(1.0, 2.0 * capacity / regions.max_capacity());
  double allowed = std::max(kLeastShare, scale / (1 + heap_.settings.number(kRegionTimeRatio)));
  // More room helps only if room, and not the pause goal, is what keeps eden small.
  if (uncommitted == 0 || pause_share_.mean() <= allowed || is_time_bound_) return;
  regions.resize(capacity + std::clamp<size_t>(uncommitted / kStepsToMax, 1, capacity));
  heap_.journal.explain(fmt::format("Capacity {} regions->{}: pauses take {:.1f}% of the time, and may take {:.1f}%",
                                    capacity, regions.capacity(), 100 * pause_share_.mean(), 100 * allowed));
  pause_share_ = Forecast(0);
}

size_t RegionPolicy::regions_of(const Option& size, const Option& percent, size_t capacity) const {
  size_t bytes = heap_.settings.integer(size);
  if (bytes != 0) return space_.regions.regions_for(bytes);
  size_t ratio = heap_.settings.integer(kFixedYoungRatio);
  return ratio != 0 ? capacity / (ratio + 1) : capacity * heap_.settings.integer(percent) / 100;
}

size_t RegionPolicy::eden_for_space() const {
  const Regions& regions = space_.regions;
  size_t room = regions.count(RegionKind::free) + regions.count(RegionKind::eden);
  size_t eden = room - std::min(regions.capacity() * heap_.settings.integer(kReservePercent) / 100, room / 2);
  while (eden > 1 && eden + copy_regions(eden) > regions.available() + regions.count(RegionKind::eden)) eden--;
  return eden;
}

void RegionPolicy::plan() {
  const Regions& regions = space_.regions;
  bool is_mixed = candidates_.are_ready();
  double affordable = model_.affordable_cost(aim_ms_, is_mixed);
  double old_cost = 0;
  planned_old_bytes_ = 0;
  for (const Region* region : candidates_.best_first().first(is_mixed ? candidates_.share() : 0)) {
    old_cost += Candidates::cost_of(*region);
    planned_old_bytes_ += region->live_bytes();
  }
  // If the candidates' share is too much for one pause, more pauses take them.
  constexpr double kMostForOld = 0.75;
  affordable -= std::min(old_cost, kMostForOld * affordable) + young_cost(0);
  double cost_per_region = young_cost(1) - young_cost(0);
  size_t for_time = affordable >= cost_per_region * regions.max_capacity() ? regions.max_capacity()
                    : affordable > 0                                       ? affordable / cost_per_region
                                                                           : 0;
  size_t for_space = eden_for_space();
  is_time_bound_ = for_time < for_space;

  auto eden_within = [&](size_t young) { return young - std::min(young, regions.count(RegionKind::survivor)); };
  size_t least = eden_within(regions_of(kLeastYoungSize, kMinYoungPercent, regions.capacity()));
  size_t most = eden_within(regions_of(kGreatestYoungSize, kMaxYoungPercent, regions.capacity()));
  // The first pause has nothing to go by, and no pages ready for its copies.
  constexpr size_t kFirstShare = 20;
  bool is_first = eden_target_ == 0;
  if (is_first) most = std::min(most, std::max<size_t>(regions.capacity() / kFirstShare, 1));
  eden_target_ = std::max({std::min({for_time, for_space, most}), least, size_t{1}});
  update_marking_threshold();
  if (is_first) return;
  heap_.journal.explain(
      fmt::format("Eden gets {} regions: the pause goal has time for {}, the heap has room for {}, and "
                  "its limits are {} and {}; pause of {:.1f}ms predicted",
                  eden_target_, for_time, for_space, least, most,
                  model_.predict_ms(young_cost(eden_target_) + old_cost, is_mixed)));
}

void RegionPolicy::update_marking_threshold() {
  constexpr size_t kCyclesToAdapt = 3;
  const Settings& settings = heap_.settings;
  const Regions& regions = space_.regions;
  double capacity = regions.capacity() * regions.region_bytes();
  double threshold = capacity * settings.number(kMarkingStartPercent) / 100;
  if (settings.flag(kAdaptiveMarkingStart) && cycle_ms_.samples() >= kCyclesToAdapt) {
    // Marking must be over before the old regions leave too little for the young ones.
    double usable = capacity * (100 - settings.number(kReservePercent) - settings.number(kWastePercent)) / 100;
    double young = (eden_target_ + regions.count(RegionKind::survivor)) * regions.region_bytes();
    threshold = std::max(0.0, usable - young - cycle_ms_.high() * old_bytes_per_ms_.high());
  }
  marking_threshold_ = threshold;
}

}  // namespace gc
