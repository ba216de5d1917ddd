#include "gc/heap/heap.h"

#include <fmt/core.h>

#include <cstdlib>

#include "gc/config/common_options.h"
#include "gc/heap/heap_state.h"
#include "gc/output/writers.h"

namespace gc {
namespace {

void touch_committed_memory(const Collector& collector, Range heap) {
  struct Toucher final : Survey {
    void area(const Area& area) override { populate(area.range); }
  } toucher;
  collector.survey(toucher);
  // A space of blocks or cells shows only those that it has handed out.
  populate({heap.begin, heap.begin + collector.pools().back().usage.committed});
}

}  // namespace

void Host::heap_is_corrupt(std::string_view report) {
  fmt::print(stderr, "gclab: {}\n", report);
  std::abort();
}

Heap::State::State(Host& host, const Settings& settings)
    : context(host, settings),
      collector(settings.collector().create(context)),
      pauses(context, *collector, safepoint),
      stepper(context, *collector, safepoint, pauses),
      policy(context, *collector, safepoint, pauses, stepper),
      use_buffers(settings.flag(kUseTlab)) {}

Heap::Heap(Host& host, const Settings& settings) : state_(std::make_unique<State>(host, settings)) {
  if (settings.flag(kPreTouch)) touch_committed_memory(*state_->collector, state_->context.range());
  Writers writers = open_writers(state_->context);
  state_->log = writers.log;
  for (auto& listener : writers.listeners) add_listener(std::move(listener));
}

Heap::~Heap() { state_->stepper.stop_thread(); }

TypeId Heap::add_type(const TypeDescription& type) { return state_->context.types.add(type); }
void Heap::remove_type(TypeId type) { state_->context.types.remove(type); }
void Heap::set_owner(TypeId type, Ref owner) { state_->context.types.set_owner(type, owner); }
size_t Heap::size_of(Ref object) const { return state_->context.types.size_of(object); }
BarrierKind Heap::barrier_kind() const { return state_->collector->barrier_kind(); }

void Heap::collect(Mutator& mutator, std::string_view cause, bool clear_soft_references) {
  state_->policy.collect_on_request(mutator, cause, clear_soft_references ? Scope::whole_without_soft : Scope::whole);
  state_->stepper.notify(mutator);
}

void Heap::collect_soon(Mutator& mutator, std::string_view cause) {
  if (!state_->collector->request_cycle(cause)) return collect(mutator, cause);
  state_->stepper.keep_pace(mutator, 0);
}

void Heap::run_stopped(Mutator& mutator, const std::function<void()>& operation, std::string_view name) {
  state_->pauses.stop_the_world(mutator, operation, name);
}

std::string Heap::verify(Mutator& mutator) {
  std::string fault;
  run_stopped(mutator, [&] { fault = state_->pauses.find_fault(); }, "Verify");
  return fault;
}

void Heap::stop_threads(const std::function<void()>& interrupt) { state_->safepoint.stop(interrupt); }

void Heap::resume_threads() {
  state_->pauses.note_release();
  state_->safepoint.resume();
}

int64_t Heap::soft_clock() const { return state_->context.references.clock(); }

Usage Heap::usage() const { return total_usage(pools()); }
std::vector<Pool> Heap::pools() const { return state_->collector->pools(); }
std::vector<PauseTotal> Heap::pause_totals() const { return state_->pauses.totals(); }

const Settings& Heap::settings() const { return state_->context.settings; }
Log& Heap::log() const { return *state_->log; }

void Heap::add_listener(std::shared_ptr<Listener> listener) { state_->pauses.add_listener(std::move(listener)); }
void Heap::report_out_of_memory(std::string_view message) { state_->pauses.publish_out_of_memory(message); }
void Heap::report_success() { state_->pauses.note_success(); }
void Heap::finish(Mutator& mutator) {
  state_->stepper.stop_pausing();
  state_->pauses.end_run(mutator);
}

}  // namespace gc
