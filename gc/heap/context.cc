#include "gc/heap/context.h"

#include <cstring>

#include "gc/config/common_options.h"

namespace gc {

HeapContext::HeapContext(Host& host, const Settings& settings)
    : host(host),
      settings(settings),
      references(settings.integer(kSoftMsPerMb)),
      stack_memory((settings.max_heap() / sizeof(Ref) + Header::kMaxTypes) * sizeof(Ref*)),
      memory_(Mapping::for_heap(settings.max_heap())),
      poisons_(settings.integer(kStress) != 0),
      pretoucher(journal.chores, settings.flag(kHugePages) && !settings.flag(kPreTouch) ? range() : Range{}) {
  if (settings.flag(kHugePages)) use_huge_pages(range());
}

void HeapContext::trace(Tracer& tracer) {
  trace_roots(tracer);
  finish_trace(tracer);
}

void HeapContext::trace_roots(Tracer& tracer) {
  references.start_discovery(scope == Scope::whole_without_soft);
  if (scope == Scope::part) {
    // Instances in the rest of the heap are not traced, so any type may have some.
    types.visit_owners(tracer);
  } else {
    types.trace_owners_through_instances();
  }
  host.visit_roots(tracer);
  // From an earlier trace in the same pause.
  tracer.visit(references.cleared());
  tracer.drain();
}

void HeapContext::finish_trace(Tracer& tracer) {
  references.process(tracer, types, journal);
  EachSlot updater([&tracer, condemned = tracer.condemned()](Ref& slot) {
    if (condemned.contains(slot)) slot = tracer.survivor(slot);
  });
  host.visit_weak_roots(updater);
  if (scope != Scope::part) types.visit_owners(updater);
}

void HeapContext::visit_outside_slots(RootVisitor& visitor) {
  host.visit_roots(visitor);
  host.visit_weak_roots(visitor);
  types.visit_owners(visitor);
  visitor.visit(references.cleared());
}

void HeapContext::poison(Range vacated) const {
  constexpr int kJunk = 0xF1;
  if (poisons_ && vacated.begin < vacated.end) std::memset(vacated.begin, kJunk, vacated.size());
}

}  // namespace gc
