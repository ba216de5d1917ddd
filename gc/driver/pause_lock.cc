#include "gc/driver/pause_lock.h"

namespace gc {

void PauseLock::run(Mutator& mutator, const std::function<void()>& work) {
  std::unique_lock lock(mutex_);
  run_in_turn(mutator, lock, work);
}

bool PauseLock::try_run(Mutator& mutator, const std::function<void()>& work) {
  std::unique_lock lock(mutex_);
  if (!is_free_for(mutator)) return false;
  run_in_turn(mutator, lock, work);
  return true;
}

bool PauseLock::run_or_wait(Mutator& mutator, const std::function<void()>& work) {
  std::unique_lock lock(mutex_);
  bool is_free = is_free_for(mutator);
  if (is_free) {
    run_in_turn(mutator, lock, work);
  } else {
    await(mutator, lock, serving_ + 1);
  }
  return is_free;
}

void PauseLock::run_in_turn(Mutator& mutator, std::unique_lock<std::mutex>& lock, const std::function<void()>& work) {
  if (holder_ == &mutator) {
    lock.unlock();
    return work();
  }
  await(mutator, lock, next_ticket_++);
  holder_ = &mutator;
  auto release = [](PauseLock* self) {
    std::scoped_lock releasing(self->mutex_);
    self->holder_ = nullptr;
    self->serving_++;
    self->released_.notify_all();
  };
  std::unique_ptr<PauseLock, decltype(release)> held(this, release);
  work();
}

void PauseLock::await(Mutator& mutator, std::unique_lock<std::mutex>& lock, uint64_t ticket) {
  if (serving_ >= ticket) return lock.unlock();
  SafeRegion waiting(mutator);
  released_.wait(lock, [&] { return serving_ >= ticket; });
  lock.unlock();
}

}  // namespace gc
