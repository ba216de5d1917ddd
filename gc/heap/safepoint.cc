#include "gc/heap/safepoint.h"

#include <algorithm>
#include <utility>

namespace gc {

void Safepoint::join(Mutator& mutator) {
  std::scoped_lock lock(mutex_);
  mutator.stop_requested_ = stopping_;
  mutator.cards_ = cards_;
  mutator.logging_ = logging_;
  mutator.index_ = mutators_.size();
  mutators_.push_back(&mutator);
}

void Safepoint::leave(Mutator& mutator) {
  std::scoped_lock lock(mutex_);
  mutator.hand_in_log();
  allocated_by_departed_ += mutator.allocated_bytes();
  mutators_.back()->index_ = mutator.index_;
  mutators_[mutator.index_] = mutators_.back();
  mutators_.pop_back();
}

Safepoint::Lead::Lead(Safepoint& safepoint, Mutator& mutator)
    : Lead(safepoint, mutator, std::unique_lock(safepoint.mutex_)) {}

Safepoint::Lead::Lead(Safepoint& safepoint, Mutator& mutator, std::unique_lock<std::mutex>&& lock)
    : safepoint_(safepoint), nested_(safepoint.leader_ == &mutator) {
  if (!nested_) safepoint.await_turn(mutator, lock, safepoint.next_turn_++);
  safepoint.leader_ = &mutator;
  lock.unlock();
}

Safepoint::Lead::~Lead() {
  if (nested_) return;
  std::scoped_lock lock(safepoint_.mutex_);
  safepoint_.leader_ = nullptr;
  safepoint_.current_turn_++;
  safepoint_.turn_ended_.notify_all();
}

bool Safepoint::lead_or_wait(Mutator& mutator, const std::function<void()>& work) {
  std::unique_lock lock(mutex_);
  if (current_turn_ == next_turn_ || leader_ == &mutator) {
    Lead lead(*this, mutator, std::move(lock));
    work();
    return true;
  }
  await_turn(mutator, lock, current_turn_ + 1);
  return false;
}

void Safepoint::await_turn(Mutator& mutator, std::unique_lock<std::mutex>& lock, uint64_t turn) {
  if (current_turn_ >= turn) return;
  mutator.safe_ = true;
  note_stopped(mutator);
  turn_ended_.wait(lock, [&] { return current_turn_ >= turn && !stopping_; });
  mutator.safe_ = false;
}

void Safepoint::stop(const std::function<void()>& interrupt) {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  for (Mutator* mutator : mutators_) mutator->stop_requested_ = true;
  if (interrupt) {
    // The host may take locks of its own, which a mutator may hold while it joins or leaves.
    lock.unlock();
    interrupt();
    lock.lock();
  }
  auto is_running = [&](Mutator* mutator) { return mutator != leader_ && !mutator->safe_; };
  for (;;) {
    auto running = std::ranges::find_if(mutators_, is_running);
    if (running == mutators_.end()) return;
    awaited_ = *running;
    lock.unlock();
    awaited_stopped_.wait_until([this] { return awaited_ == nullptr; });
    lock.lock();
  }
}

void Safepoint::resume() {
  // A thread that has found no core since the last pause need not be waited for in the next. But after so many it
  // counts as running, so that one pause after another cannot keep it parked for ever.
  constexpr unsigned kMostPausesParked = 4;
  {
    std::scoped_lock lock(mutex_);
    stopping_ = false;
    for (Mutator* mutator : mutators_) {
      mutator->stop_requested_ = false;
      if (mutator->pauses_parked_ == kMostPausesParked) mutator->safe_ = false;
      if (mutator->pauses_parked_ != 0) mutator->pauses_parked_++;
    }
  }
  resumed_.notify_all();
}

void Safepoint::note_stopped(Mutator& mutator) {
  if (awaited_ != &mutator) return;
  awaited_ = nullptr;
  awaited_stopped_.notify();
}

void Safepoint::report_safe(Mutator& mutator) {
  std::scoped_lock lock(mutex_);
  note_stopped(mutator);
}

void Safepoint::park(Mutator& mutator) {
  std::unique_lock lock(mutex_);
  if (!stopping_ || &mutator == leader_) return;
  mutator.pauses_parked_ = 1;
  mutator.safe_ = true;
  note_stopped(mutator);
  resumed_.wait(lock, [&] { return !stopping_ || !mutator.safe_; });
  mutator.pauses_parked_ = 0;
  mutator.safe_ = false;
}

void Safepoint::retire_buffers() {
  std::scoped_lock lock(mutex_);
  for (Mutator* mutator : mutators_) {
    mutator->local_.retire();
    mutator->stressed_.retire();
  }
}

void Safepoint::collect_logs() {
  std::scoped_lock lock(mutex_);
  for (Mutator* mutator : mutators_) mutator->hand_in_log();
}

void Safepoint::set_barrier(CardMarker cards, Logging logging) {
  std::scoped_lock lock(mutex_);
  cards_ = cards;
  logging_ = logging;
  for (Mutator* mutator : mutators_) {
    mutator->cards_ = cards;
    mutator->logging_ = logging;
  }
}

size_t Safepoint::allocated_bytes() {
  std::scoped_lock lock(mutex_);
  size_t bytes = allocated_by_departed_;
  for (const Mutator* mutator : mutators_) bytes += mutator->allocated_bytes();
  return bytes;
}

}  // namespace gc
