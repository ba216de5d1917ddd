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
  safepoint.set_barrier(collector.card_marker(), Logging::off);
}

Pauses::~Pauses() = default;

void Pauses::stop_the_world(Mutator& mutator, const std::function<void()>& work, std::string_view operation) {
  Safepoint::Lead lead(safepoint_, mutator);
  if (stopped_) return work();

  accounted_cpu_ = CpuTime::now();
  released_ms_.reset();
  accounted_until_ms_ = heap_.journal.now_ms();
  heap_.host.stop_mutators();
  to_safepoint_ms_ = heap_.journal.now_ms() - accounted_until_ms_;
  Stop stop{.operation = operation, .start_ms = accounted_until_ms_, .to_safepoint_ms = to_safepoint_ms_};
  stopped_ = true;
  auto resume = [&] {
    stopped_ = false;
    // Both before the next step can have anything to say.
    std::vector<ConcurrentPhase> phases = std::exchange(heap_.journal.unpublished_, {});
    std::scoped_lock lock(listeners_mutex_);
    copy_totals();
    heap_.host.resume_mutators();
    close_latest();
    stop.duration_ms = (unpublished_.empty() ? heap_.journal.now_ms() : accounted_until_ms_) - stop.start_ms;
    publish(std::exchange(unpublished_, {}), &stop, phases);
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
  Pause& pause = heap_.journal.pause();
  pause.number = heap_.journal.next_number_++;
  pause.kind = kind;
  pause.cause = cause;
  run(mutator, scope, [&] {
    collect();
    if (scope == Scope::part) return;
    heap_.journal.end_cycle(ConcurrentPhase::Stage::aborted);
    pause.surviving_bytes = total_usage(collector_.pools()).used;
  });
}

void Pauses::pause_for_cycle(Mutator& mutator, WantedPause wanted) {
  Journal& journal = heap_.journal;
  Pause& pause = journal.pause();
  pause.number = journal.is_in_cycle() ? journal.cycle_number_ : journal.next_number_;
  pause.kind = wanted.kind;
  pause.cause = wanted.cause;
  // A young collection has a number of its own, even if it starts a cycle.
  if (wanted.kind == kYoungPause) pause.number = journal.next_number_++;
  cycle_number_ = pause.number;
  run(mutator, Scope::part, [&] { collector_.pause(); });
}

void Pauses::run(Mutator& mutator, Scope scope, const std::function<void()>& collect) {
  close_latest();
  Pause& pause = heap_.journal.pause();
  pause.allocated_bytes = safepoint_.allocated_bytes();
  pause.to_safepoint_ms = std::exchange(to_safepoint_ms_, 0);
  pause.before = collector_.pools();
  pause.metaspace_before = heap_.host.metaspace();
  peak_committed_ = std::max(peak_committed_, total_usage(pause.before).committed);
  safepoint_.retire_buffers();
  safepoint_.collect_logs();
  if (verify_before_) verify("before", pause);

  show_still_heap(Moment::before_collection);
  heap_.scope = scope;
  collect();

  pause.after = collector_.pools();
  pause.hole_bytes = collector_.hole_bytes();
  show_still_heap(Moment::after_collection);
  Usage usage = total_usage(pause.after);
  // A pause that ends a marking has widened the scope.
  if (heap_.scope != Scope::part) heap_.types.recycle();
  safepoint_.set_barrier(collector_.card_marker(), heap_.barrier_log.logging());
  heap_.references.advance_clock(static_cast<int64_t>(heap_.journal.now_ms()), usage.max - usage.used);
  heap_.host.finish_collection(mutator, heap_.references.cleared());
  heap_.references.forget_cleared();
  pause.metaspace_after = heap_.host.metaspace();
  if (verify_after_) verify("after", pause);
  unpublished_.push_back(std::exchange(pause, {}));
}

void Pauses::show_still_heap(Moment moment) {
  std::scoped_lock lock(listeners_mutex_);
  for (const auto& listener : listeners_) listener->on_still(moment, collector_, heap_.range());
}

void Pauses::close_latest() {
  if (unpublished_.empty()) return;
  Pause& pause = unpublished_.back();
  pause.start_ms = std::exchange(accounted_until_ms_, released_ms_.value_or(heap_.journal.now_ms()));
  pause.duration_ms = accounted_until_ms_ - pause.start_ms;
  CpuTime cpu = CpuTime::now();
  pause.cpu = cpu - std::exchange(accounted_cpu_, cpu);
  std::scoped_lock lock(totals_mutex_);
  for (PauseTotal& total : totals_) {
    if (total.kind != (pause.kind == kInitialMarkPause ? kRemarkPause : pause.kind)) continue;
    total.count++;
    total.total_ms += pause.duration_ms;
  }
}

void Pauses::stall(const std::function<void()>& wait) {
  Pause stall;
  stall.kind = kStallPause;
  stall.cause = "Allocation Stall";
  stall.start_ms = heap_.journal.now_ms();
  stall.before = collector_.pools();
  wait();
  stall.number = cycle_number_;
  stall.after = collector_.pools();
  stall.duration_ms = heap_.journal.now_ms() - stall.start_ms;
  std::scoped_lock lock(listeners_mutex_);
  publish({&stall, 1}, nullptr, {});
}

void Pauses::publish_step() {
  Journal& journal = heap_.journal;
  std::scoped_lock lock(listeners_mutex_);
  copy_totals();
  for (const Note& note : std::exchange(journal.pause().notes, {})) {
    for (const auto& listener : listeners_) listener->on_note(journal.cycle_number_, note);
  }
  publish({}, nullptr, std::exchange(journal.unpublished_, {}));
}

void Pauses::publish_crash(std::string text) {
  Journal& journal = heap_.journal;
  bool is_in_pause = !journal.pause().kind.empty();
  if (!is_in_pause) close_latest();
  publish(unpublished_, nullptr, {});
  Note note{"gc", LogLevel::error, std::move(text)};
  for (const auto& listener : listeners_)
    listener->on_note(is_in_pause ? journal.pause().number : journal.next_number_, note);
}

void Pauses::copy_totals() {
  concurrent_cpu_ms_ = heap_.journal.concurrent_cpu_ms_;
  figures_ = heap_.journal.figures_;
}

void Pauses::publish(std::span<const Pause> pauses, const Stop* stop, std::span<const ConcurrentPhase> phases) {
  for (const auto& listener : listeners_) {
    for (const Pause& pause : pauses) listener->on_pause(pause);
    if (stop != nullptr) listener->on_stop(*stop);
    for (const ConcurrentPhase& phase : phases) listener->on_concurrent_phase(phase);
  }
}

std::string Pauses::find_fault() {
  safepoint_.collect_logs();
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
  if (std::ranges::any_of(listeners_, &Listener::surveys_end)) {
    stop_the_world(mutator, [&] { show_still_heap(Moment::end_of_run); }, "Exit");
  }
  RunEnd end{heap_.journal.now_ms(), CpuTime::now(), safepoint_.allocated_bytes(), 0, collector_.pools()};
  Usage usage = total_usage(end.pools);
  double share = static_cast<double>(std::max(peak_committed_, usage.committed)) / static_cast<double>(usage.max);
  end.metadata_bytes = static_cast<size_t>(static_cast<double>(heap_.table_bytes) * share);
  std::scoped_lock lock(listeners_mutex_);
  end.concurrent_cpu_ms = concurrent_cpu_ms_;
  end.figures = figures_;
  for (const auto& listener : std::exchange(listeners_, {})) listener->on_end(end);
}

std::vector<PauseTotal> Pauses::totals() const {
  std::scoped_lock lock(totals_mutex_);
  return totals_;
}

}  // namespace gc
