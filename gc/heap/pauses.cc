#include "gc/heap/pauses.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gc/check/verifier.h"
#include "gc/config/common_options.h"

namespace gc {

Pauses::Pauses(HeapContext& heap, Collector& collector, Safepoint& safepoint)
    : heap_(heap),
      collector_(collector),
      safepoint_(safepoint),
      verify_before_(heap.settings.flag(kVerifyBefore) || heap.settings.integer(kStress) != 0),
      verify_after_(heap.settings.flag(kVerifyAfter) || heap.settings.integer(kStress) != 0),
      totals_(collector.pause_kinds()) {
  heap.references.advance_clock(0, total_usage(collector.pools()).max);
}

Pauses::~Pauses() = default;

void Pauses::stop_the_world(Mutator& mutator, const std::function<void()>& work) {
  Safepoint::Lead lead(safepoint_, mutator);
  if (stopped_) return work();

  accounted_cpu_ = CpuTime::now();
  accounted_until_ms_ = heap_.journal.now_ms();
  heap_.host.stop_mutators();
  to_safepoint_ms_ = heap_.journal.now_ms() - accounted_until_ms_;
  stopped_ = true;
  auto resume = [&] {
    stopped_ = false;
    heap_.host.resume_mutators();
    close_latest();
    publish();
  };
  try {
    work();
  } catch (...) {
    resume();
    throw;
  }
  resume();
}

void Pauses::pause(Mutator& mutator, std::string_view kind, std::string_view cause, Scope scope,
                   const std::function<void()>& collect) {
  close_latest();
  Pause& pause = heap_.journal.pause();
  pause.number = count_++;
  pause.kind = kind;
  pause.cause = cause;
  pause.to_safepoint_ms = std::exchange(to_safepoint_ms_, 0);
  pause.before = collector_.pools();
  peak_committed_ = std::max(peak_committed_, total_usage(pause.before).committed);
  safepoint_.retire_buffers();
  if (verify_before_) verify("before", pause);

  heap_.scope = scope;
  collect();

  pause.after = collector_.pools();
  Usage usage = total_usage(pause.after);
  if (scope != Scope::part) {
    pause.surviving_bytes = usage.used;
    heap_.types.recycle();
  }
  heap_.references.advance_clock(static_cast<int64_t>(heap_.journal.now_ms()), usage.max - usage.used);
  heap_.host.finish_collection(mutator, heap_.references.cleared());
  heap_.references.forget_cleared();
  if (verify_after_) verify("after", pause);
  unpublished_.push_back(std::exchange(pause, {}));
}

void Pauses::close_latest() {
  if (unpublished_.empty()) return;
  Pause& pause = unpublished_.back();
  pause.start_ms = std::exchange(accounted_until_ms_, heap_.journal.now_ms());
  pause.duration_ms = accounted_until_ms_ - pause.start_ms;
  CpuTime cpu = CpuTime::now();
  pause.cpu = cpu - std::exchange(accounted_cpu_, cpu);
  std::scoped_lock lock(totals_mutex_);
  for (PauseTotal& total : totals_) {
    if (total.kind != pause.kind) continue;
    total.count++;
    total.total_ms += pause.duration_ms;
  }
}

void Pauses::publish() {
  for (const Pause& pause : std::exchange(unpublished_, {})) {
    for (const auto& listener : listeners_) listener->on_pause(pause);
  }
}

std::string Pauses::find_fault() {
  if (!verifier_) verifier_ = std::make_unique<Verifier>(heap_, collector_);
  return verifier_->find_fault();
}

void Pauses::verify(std::string_view when, const Pause& pause) {
  std::string fault = find_fault();
  if (fault.empty()) return;
  heap_.host.heap_is_corrupt(fmt::format("the heap is corrupt {} GC({}) Pause {} ({}) of {}: {}", when, pause.number,
                                         pause.kind, pause.cause, heap_.settings.collector().name, fault));
}

void Pauses::add_listener(std::shared_ptr<Listener> listener) {
  listener->on_start(collector_.pools());
  listeners_.push_back(std::move(listener));
}

void Pauses::end_run(Mutator& mutator) {
  Safepoint::Lead lead(safepoint_, mutator);
  RunEnd end{heap_.journal.now_ms(), CpuTime::now(), safepoint_.allocated_bytes(), 0, collector_.pools()};
  Usage usage = total_usage(end.pools);
  double share = static_cast<double>(std::max(peak_committed_, usage.committed)) / static_cast<double>(usage.max);
  end.metadata_bytes = static_cast<size_t>(static_cast<double>(heap_.table_bytes) * share);
  for (const auto& listener : std::exchange(listeners_, {})) listener->on_end(end);
}

std::vector<PauseTotal> Pauses::totals() const {
  std::scoped_lock lock(totals_mutex_);
  return totals_;
}

}  // namespace gc
