#include "gc/heap/stepper.h"

#include <pthread.h>

#include "gc/heap/concurrent_options.h"
#include "gc/threads/resources.h"

namespace gc {
namespace {

/// A few tenths of a millisecond at most, and long enough that a step's own cost is lost in it. A pause does not wait
/// for its end: see Budget.
constexpr size_t kStepUnits = 16 << 10;
constexpr std::chrono::microseconds kLongestWait{250};
constexpr size_t kBytesBetweenMutatorSteps = 16 << 10;

}  // namespace

Stepper::Stepper(HeapContext& heap, Collector& collector, Safepoint& safepoint, Pauses& pauses)
    : heap_(heap),
      collector_(collector),
      safepoint_(safepoint),
      pauses_(pauses),
      driver_(heap.settings.flag(kIncremental) ? Driver::mutators : Driver::thread) {}

void Stepper::keep_pace(Mutator& mutator, size_t bytes) {
  if (driver_ == Driver::scheduler || pauses_.world_is_stopped()) return;
  if (!has_seen_allocation_.load(std::memory_order_relaxed)) has_seen_allocation_ = true;
  pause(mutator);
  if (!collector_.has_work()) return;
  notify(mutator);
  if ((unpaid_bytes_ += bytes) < kBytesBetweenMutatorSteps) return;
  // The latest entries are what lets a marker overtake a program that unlinks a list as it goes.
  mutator.hand_in_log();
  if (driver_ == Driver::thread && collector_.is_behind()) {
    unpaid_bytes_ = 0;
    return pauses_.stall([&] { help(mutator); });
  }
  std::unique_lock alone(stepping_, std::try_to_lock);
  // A thread that is at work needs no help. One that is still waking, or is waiting for a core, does.
  if (!alone && driver_ == Driver::mutators) return;
  size_t unpaid = unpaid_bytes_.exchange(0);
  if (!alone) return;
  double work_per_byte = collector_.work_per_byte();
  size_t paid = std::min(unpaid, static_cast<size_t>(kStepUnits / work_per_byte));
  step_alone(mutator, static_cast<size_t>(static_cast<double>(paid) * work_per_byte) + 1);
  if (collector_.has_work()) unpaid_bytes_ += unpaid - paid;
}

void Stepper::notify(Mutator& mutator) {
  if (driver_ != Driver::thread || is_wanted_ || !collector_.has_work()) return;
  {
    std::scoped_lock lock(thread_mutex_);
    is_wanted_ = true;
    if (!thread_.joinable() && !is_ending_) {
      thread_ = start_thread("the collector's concurrent thread", [this, &heap = mutator.heap()] { run_thread(heap); });
    }
  }
  woken_.notify_one();
}

/// To the safepoint protocol this thread is one more mutator, so no step ever overlaps a pause.
void Stepper::run_thread(Heap& heap) {
  pthread_setname_np(pthread_self(), "gc concurrent");
  // Else waking this thread may take the core from the mutator that does so, even in the middle of a pause.
  sched_param priority{};
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &priority);
  Mutator self(heap);
  own_mutator_ = &self;
  for (bool is_idle = false; !is_ending_; is_idle = !sleep_until_wanted()) {
    self.leave_safe_region();
    if (is_idle && is_in_cycle() && pauses_when_idle_) {
      collector_.request_cycle({});
      pause(self);
    }
    do {
      while (!is_ending_ && step(self, kStepUnits)) self.poll();
      is_wanted_ = false;
    } while (!is_ending_ && collector_.has_work());
    self.enter_safe_region();
  }
}

bool Stepper::sleep_until_wanted() {
  constexpr std::chrono::milliseconds kPatience{50};
  auto is_wanted = [&] { return is_wanted_ || is_ending_; };
  std::unique_lock lock(thread_mutex_);
  while (is_in_cycle() && heap_.host.allows_pauses_at_any_time()) {
    has_seen_allocation_ = false;
    if (woken_.wait_for(lock, kPatience, is_wanted)) return true;
    if (!has_seen_allocation_) return false;
  }
  woken_.wait(lock, is_wanted);
  return true;
}

void Stepper::stop_thread() {
  {
    std::scoped_lock lock(thread_mutex_);
    is_ending_ = true;
  }
  woken_.notify_one();
  if (thread_.joinable()) thread_.join();
}

bool Stepper::step(Mutator& mutator, size_t units) {
  std::unique_lock alone(stepping_, std::try_to_lock);
  if (!alone) {
    SafeRegion waiting(mutator);
    alone.lock();
  }
  return step_alone(mutator, units);
}

bool Stepper::help(Mutator& mutator) {
  if (std::unique_lock alone(stepping_, std::try_to_lock); alone) return step_alone(mutator, kStepUnits);
  SafeRegion waiting(mutator);
  std::unique_lock lock(thread_mutex_);
  stepped_.wait_for(lock, kLongestWait);
  return true;
}

bool Stepper::step_alone(Mutator& mutator, size_t units) {
  if (!collector_.has_work()) return false;
  Budget budget(units, &mutator);
  double cpu_ms = heap_.journal.concurrently([&] { collector_.step(budget); });
  pauses_.publish_step(&mutator == own_mutator_ ? 0 : cpu_ms);
  stepped_.notify_all();
  return true;
}

bool Stepper::pause(Mutator& mutator) {
  if (!collector_.wanted_pause()) return false;
  safepoint_.lead_or_wait(mutator, [&] {
    // Another mutator may have run it just now.
    if (!collector_.wanted_pause()) return;
    pauses_.stop_the_world(mutator, [&] {
      if (WantedPause wanted = collector_.wanted_pause()) pauses_.pause_for_cycle(mutator, wanted);
    });
  });
  return true;
}

void Stepper::run_until(Mutator& mutator, size_t cycles, std::string_view cause) {
  for (; heap_.journal.cycles_ended() < cycles; mutator.poll()) {
    if (!pause(mutator) && !help(mutator)) collector_.request_cycle(cause);
  }
}

Address Stepper::stall(Mutator& mutator, const std::function<Address()>& allocate) {
  if (!collector_.should_stall() || pauses_.world_is_stopped()) return nullptr;
  Address memory = nullptr;
  pauses_.stall([&] {
    size_t cycles = heap_.journal.cycles_ended();
    for (bool goes_on = true; memory == nullptr && goes_on;) {
      goes_on =
          (pause(mutator) || help(mutator) || collector_.wanted_pause()) && cycles == heap_.journal.cycles_ended();
      mutator.poll();
      memory = allocate();
    }
  });
  return memory;
}

}  // namespace gc
