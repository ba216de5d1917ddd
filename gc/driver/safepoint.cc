#include "gc/driver/safepoint.h"

#include <algorithm>
#include <utility>

namespace gc {
namespace {

/// The host may take locks of its own, which a mutator may hold while it joins or leaves.
void run_unlocked(const std::function<void()>& interrupt, std::unique_lock<std::mutex>& lock) {
  if (!interrupt) return;
  lock.unlock();
  interrupt();
  lock.lock();
}

}  // namespace

void Safepoint::join(Mutator& mutator) {
  std::scoped_lock lock(mutex_);
  mutator.stop_requested_ = stopping_;
  mutator.index_ = mutators_.size();
  mutators_.push_back(&mutator);
}

void Safepoint::leave(Mutator& mutator) {
  std::scoped_lock lock(mutex_);
  mutators_.back()->index_ = mutator.index_;
  mutators_[mutator.index_] = mutators_.back();
  mutators_.pop_back();
}

void Safepoint::stop(const Mutator* requester, const std::function<void()>& interrupt) {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  requester_ = requester;
  for (Mutator* mutator : mutators_) mutator->stop_requested_ = true;
  run_unlocked(interrupt, lock);
  auto is_running = [&](Mutator* mutator) { return mutator != requester && !mutator->safe_; };
  for (;;) {
    auto running = std::ranges::find_if(mutators_, is_running);
    if (running == mutators_.end()) return;
    await(**running, lock);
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

void Safepoint::handshake(const Mutator& requester, const Mutator* target, const Operation& operation,
                          const std::function<void()>& interrupt) {
  std::unique_lock lock(mutex_);
  for (Mutator* mutator : mutators_) {
    if (target != nullptr && mutator != target) continue;
    mutator->handshake_ = &operation;
    mutator->stop_requested_ = true;
  }
  run_unlocked(interrupt, lock);
  for (;;) {
    Mutator* running = nullptr;
    for (Mutator* mutator : mutators_) {
      if (mutator == &requester || mutator->safe_) run_handshake(*mutator);
      if (mutator->handshake_ != nullptr) running = mutator;
    }
    if (running == nullptr) return;
    await(*running, lock);
  }
}

void Safepoint::run_handshake(Mutator& mutator) {
  if (mutator.handshake_ == nullptr) return;
  (*std::exchange(mutator.handshake_, nullptr))(mutator);
  mutator.stop_requested_ = false;
}

void Safepoint::await(Mutator& mutator, std::unique_lock<std::mutex>& lock) {
  awaited_ = &mutator;
  lock.unlock();
  arrived_.wait_until([this] { return awaited_ == nullptr; });
  lock.lock();
}

void Safepoint::note_arrival(Mutator& mutator) {
  if (awaited_ != &mutator) return;
  awaited_ = nullptr;
  arrived_.notify();
}

void Safepoint::report_safe(Mutator& mutator) {
  std::scoped_lock lock(mutex_);
  note_arrival(mutator);
}

void Safepoint::park(Mutator& mutator) {
  std::unique_lock lock(mutex_);
  run_handshake(mutator);
  note_arrival(mutator);
  if (!stopping_ || &mutator == requester_) return;
  mutator.pauses_parked_ = 1;
  mutator.safe_ = true;
  resumed_.wait(lock, [&] { return !stopping_ || !mutator.safe_; });
  mutator.pauses_parked_ = 0;
  mutator.safe_ = false;
}

}  // namespace gc
