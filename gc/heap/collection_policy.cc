#include "gc/heap/collection_policy.h"

#include "gc/config/common_options.h"

namespace gc {
namespace {

constexpr std::string_view kStressCause = "Stress";
constexpr unsigned kMaxFutileCollections = 16;

}  // namespace

CollectionPolicy::CollectionPolicy(HeapContext& heap, Collector& collector, Safepoint& safepoint, Pauses& pauses,
                                   Stepper& stepper)
    : heap_(heap),
      collector_(collector),
      safepoint_(safepoint),
      pauses_(pauses),
      stepper_(stepper),
      stress_interval_(collector.ever_collects() ? heap.settings.integer(kStress) : 0),
      limits_overhead_(heap.settings.flag(kOverheadLimit)) {}

Address CollectionPolicy::allocate(Mutator& mutator, LocalAllocator& local, size_t bytes) {
  // No sum of sizes can overflow, and the request still fails only after soft references are cleared.
  bytes = std::min(bytes, heap_.range().size() + kWordBytes);
  Address memory = collector_.allocate(local, bytes);
  if (memory != nullptr || !collector_.ever_collects()) return memory;
  memory = stepper_.stall(mutator, [&] { return collector_.allocate(local, bytes); });
  if (memory != nullptr) return memory;

  constexpr int kMaxFinalizationRounds = 8;
  for (int rounds = 0;; rounds++) {
    Attempt attempt = collect_for(mutator, local, bytes);
    stepper_.notify(mutator);
    if (!attempt.awaits_finalization || rounds == kMaxFinalizationRounds) return attempt.memory;
    bool has_advanced = false;
    pauses_.stall([&] { has_advanced = heap_.host.await_finalization(); });
    if (!has_advanced) return nullptr;
  }
}

CollectionPolicy::Attempt CollectionPolicy::collect_for(Mutator& mutator, LocalAllocator& local, size_t bytes) {
  constexpr int kMaxWaits = 3;
  bool may_wait = !pauses_.world_is_stopped();
  Attempt attempt;
  // The object is allocated before the others resume, so they cannot take the space that was freed for it.
  auto collect = [&] {
    pauses_.stop_the_world(mutator, [&] {
      attempt.memory = collect_and_allocate(mutator, bytes);
      attempt.awaits_finalization = attempt.memory == nullptr && may_wait && heap_.host.is_finalization_pending();
    });
  };
  // If another mutator is collecting already, that will most likely free enough for this one too.
  for (int waits = 0; waits < kMaxWaits; waits++) {
    if (safepoint_.lead_or_wait(mutator, collect)) return attempt;
    if (Address memory = collector_.allocate(local, bytes)) return {memory};
  }
  Safepoint::Lead lead(safepoint_, mutator);
  if (Address memory = collector_.allocate(local, bytes)) return {memory};
  collect();
  return attempt;
}

Address CollectionPolicy::collect_and_allocate(Mutator& mutator, size_t bytes) {
  LocalAllocator unbuffered(false);
  if (collect_young(mutator, kAllocationFailure)) {
    if (Address memory = collector_.allocate(unbuffered, bytes)) {
      futile_collections_ = 0;
      return memory;
    }
  }
  for (Scope scope : {Scope::whole, Scope::whole_without_soft}) {
    size_t used_before = total_usage(collector_.pools()).used;
    collect_whole(mutator, kAllocationFailure, scope, bytes);
    futile_collections_ = limits_overhead_ && was_futile(used_before) ? futile_collections_ + 1 : 0;
    if (futile_collections_ < kMaxFutileCollections) {
      if (Address memory = collector_.allocate(unbuffered, bytes)) return memory;
    }
    if (!heap_.references.kept_soft_referents()) break;
  }
  futile_collections_ = 0;
  return nullptr;
}

bool CollectionPolicy::was_futile(size_t used_before) const {
  Usage usage = total_usage(collector_.pools());
  return usage.committed == usage.max && used_before < usage.used + usage.max / 100;
}

void CollectionPolicy::collect_on_request(Mutator& mutator, std::string_view cause, Scope scope) {
  bool is_explicit = cause == "System.gc()";
  if (!collector_.ever_collects() || (is_explicit && heap_.settings.flag(kDisableExplicitGc))) return;
  if (is_explicit && heap_.settings.flag(kConcurrentExplicitGc) && run_cycle(mutator, cause)) return;
  pauses_.stop_the_world(mutator, [&] { collect_whole(mutator, cause, scope, 0); });
}

bool CollectionPolicy::run_cycle(Mutator& mutator, std::string_view cause) {
  // One that is under way may keep what has died since it began.
  size_t cycles = heap_.journal.cycles_begun() + 1;
  if (!collector_.request_cycle(cause)) return false;
  if (collector_.has_young_generation()) collect_some(mutator, cause);
  stepper_.run_until(mutator, cycles, cause);
  return true;
}

void CollectionPolicy::count_stressed_allocation(Mutator& mutator) {
  size_t count = ++stressed_allocations_;
  if (count % stress_interval_ != 0) return;
  // Runs of 2 and of 16 young collections, so that some objects are promoted young and some of old age.
  size_t step = count / stress_interval_ % 20;
  if (step == 0 || step == 3) return collect_on_request(mutator, kStressCause, Scope::whole);
  bool is_concurrent = collector_.request_cycle(kStressCause);
  if (!is_concurrent || collector_.has_young_generation() || pauses_.world_is_stopped()) {
    return collect_some(mutator, kStressCause);
  }
  // On to the cycle's next pause, so that the program runs in each of its phases.
  for (; !stepper_.pause(mutator); mutator.poll()) {
    if (!stepper_.step(mutator, SIZE_MAX)) collector_.request_cycle(kStressCause);
  }
}

void CollectionPolicy::collect_some(Mutator& mutator, std::string_view cause) {
  pauses_.stop_the_world(mutator, [&] {
    if (!collect_young(mutator, cause)) collect_whole(mutator, cause, Scope::whole, 0);
  });
}

bool CollectionPolicy::collect_young(Mutator& mutator, std::string_view cause) {
  if (!collector_.should_collect_young()) return false;
  bool sufficed = false;
  pauses_.pause(mutator, collector_.young_pause_kind(), cause, Scope::part,
                [&] { sufficed = collector_.collect_young(); });
  return sufficed;
}

void CollectionPolicy::collect_whole(Mutator& mutator, std::string_view cause, Scope scope, size_t wanted_bytes) {
  pauses_.pause(mutator, kFullPause, cause, scope, [&] { collector_.collect(wanted_bytes); });
}

}  // namespace gc
