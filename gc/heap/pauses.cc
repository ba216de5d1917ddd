#include "gc/heap/pauses.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gc/check/verifier.h"
#include "gc/config/common_options.h"

namespace gc {
namespace {

/// The stop for the listeners' last survey, which comes after the program's end and so is no pause of it.
constexpr std::string_view kLastLook = "Exit";

}  // namespace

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
  heap_.journal.chores.set_paused(true);
  auto resume = [&] {
    stopped_ = false;
    heap_.journal.chores.set_paused(false);
    stop.has_pause = !unpublished_.empty();
    if (!stop.has_pause) stop.usage = total_usage(collector_.pools());
    // Both before the next step can have anything to say.
    std::vector<ConcurrentPhase> phases = std::exchange(heap_.journal.unpublished_, {});
    std::scoped_lock lock(listeners_mutex_);
    copy_totals();
    heap_.host.resume_mutators();
    close_latest();
    stop.duration_ms =
        (stop.has_pause ? accounted_until_ms_ : released_ms_.value_or(heap_.journal.now_ms())) - stop.start_ms;
    publish(std::exchange(unpublished_, {}), operation == kLastLook ? nullptr : &stop, phases);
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
    cycle_number_ = pause.number;
    heap_.journal.end_cycle(ConcurrentPhase::Stage::aborted);
    pause.surviving_bytes = total_usage(collector_.pools()).used;
  });
}

void Pauses::pause_for_cycle(Mutator& mutator, const WantedPause& wanted) {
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

void Pauses::publish_progress() {
  if (!reports_progress_) return;
  constexpr double kLeastIntervalMs = 5;
  constexpr double kShareOfRun = 1.0 / 500;
  double now_ms = heap_.journal.now_ms();
  double allocating_ms = allocating_ms_.exchange(now_ms, std::memory_order_relaxed);
  double interval_ms = std::max(kLeastIntervalMs, now_ms * kShareOfRun);
  if (now_ms < progress_ms_ + interval_ms) return;
  std::scoped_lock lock(listeners_mutex_);
  Progress now = progress();
  Progress earlier = now;
  // If the program has been idle, all but the last few kilobytes were allocated before that.
  earlier.time_ms = allocating_ms;
  bool was_idle = allocating_ms > progress_ms_ && now_ms > allocating_ms + kLeastIntervalMs;
  progress_ms_ = now.time_ms;
  for (const auto& listener : listeners_) {
    if (was_idle) listener->on_totals(earlier);
    listener->on_totals(now);
  }
}

Progress Pauses::progress() {
  return {heap_.journal.now_ms(), safepoint_.allocated_bytes(), concurrent_cpu_ms_, heap_.journal.chores.times()};
}

void Pauses::publish_out_of_memory(std::string_view message) {
  std::scoped_lock lock(listeners_mutex_);
  if (std::exchange(outcome_, Outcome::out_of_memory) == Outcome::out_of_memory) return;
  for (const auto& listener : listeners_) listener->on_out_of_memory(message);
}

void Pauses::note_success() {
  std::scoped_lock lock(listeners_mutex_);
  if (outcome_ == Outcome::unknown) outcome_ = Outcome::ok;
}

void Pauses::publish_step(double pacing_cpu_ms) {
  Journal& journal = heap_.journal;
  std::scoped_lock lock(listeners_mutex_);
  journal.chores.add(Chore::pacing, pacing_cpu_ms);
  pacing_cpu_ms_ += pacing_cpu_ms;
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
  concurrent_cpu_ms_ = heap_.journal.concurrent_cpu_ms_ - pacing_cpu_ms_;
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
  reports_progress_ |= listener->follows_totals();
  listeners_.push_back(std::move(listener));
}

void Pauses::end_run(Mutator& mutator) {
  Safepoint::Lead lead(safepoint_, mutator);
  if (std::ranges::any_of(listeners_, &Listener::surveys_end)) {
    stop_the_world(mutator, [&] { show_still_heap(Moment::end_of_run); }, kLastLook);
  }
  publish_progress();
  RunEnd end{.totals = {}, .cpu = CpuTime::now(), .pools = collector_.pools()};
  Usage usage = total_usage(end.pools);
  double share = static_cast<double>(std::max(peak_committed_, usage.committed)) / static_cast<double>(usage.max);
  end.metadata_bytes = static_cast<size_t>(static_cast<double>(heap_.table_bytes) * share);
  std::scoped_lock lock(listeners_mutex_);
  end.totals = progress();
  end.outcome = outcome_;
  end.figures = figures_;
  for (const auto& listener : std::exchange(listeners_, {})) listener->on_end(end);
}

std::vector<PauseTotal> Pauses::totals() const {
  std::scoped_lock lock(totals_mutex_);
  return totals_;
}

}  // namespace gc
