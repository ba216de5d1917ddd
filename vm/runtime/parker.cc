#include "vm/runtime/parker.h"

#include <utility>

#include "vm/runtime/thread.h"

namespace vm {

Deadline deadline_after(double nanoseconds) {
  constexpr double kCentury = 100 * 365 * 86400e9;
  if (nanoseconds > kCentury) return {};
  return std::chrono::steady_clock::now() + std::chrono::nanoseconds(static_cast<int64_t>(std::max(nanoseconds, 0.0)));
}

bool Parker::park(Deadline deadline) {
  gc::SafeRegion safe(Thread::current().mutator);
  std::unique_lock lock(mutex_);
  if (deadline) {
    given_.wait_until(lock, *deadline, [&] { return permit_; });
  } else {
    given_.wait(lock, [&] { return permit_; });
  }
  return std::exchange(permit_, false);
}

void Parker::unpark() {
  {
    std::lock_guard lock(mutex_);
    permit_ = true;
  }
  given_.notify_one();
}

}  // namespace vm
