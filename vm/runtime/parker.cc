#include "vm/runtime/parker.h"

#include <immintrin.h>

#include <algorithm>

#include "vm/runtime/thread.h"

namespace vm {

Deadline deadline_after(double nanoseconds) {
  constexpr double kCentury = 100 * 365 * 86400e9;
  if (nanoseconds > kCentury) return {};
  return std::chrono::steady_clock::now() + std::chrono::nanoseconds(static_cast<int64_t>(std::max(nanoseconds, 0.0)));
}

/// A thread that another one answers at once need not sleep, which takes far longer than the answer.
bool Parker::spin() {
  constexpr std::chrono::microseconds kLongestSpin{25};
  constexpr uint32_t kMaxBackoff = 255;
  if (waits_without_spin_ > 0) {
    --waits_without_spin_;
    return false;
  }
  for (auto end = std::chrono::steady_clock::now() + kLongestSpin; !permit_; _mm_pause()) {
    if (std::chrono::steady_clock::now() < end) continue;
    waits_without_spin_ = backoff_ = std::min(backoff_ * 2 + 1, kMaxBackoff);
    return false;
  }
  backoff_ /= 2;
  return true;
}

void Parker::sleep(Deadline deadline) {
  std::unique_lock lock(mutex_);
  if (deadline) {
    given_.wait_until(lock, *deadline, [&] { return permit_.load(); });
  } else {
    given_.wait(lock, [&] { return permit_.load(); });
  }
}

bool Parker::park(Deadline deadline) {
  gc::SafeRegion safe(Thread::current().mutator);
  if (!permit_ && !spin()) sleep(deadline);
  return permit_.exchange(false);
}

void Parker::unpark() {
  {
    std::lock_guard lock(mutex_);
    permit_ = true;
  }
  given_.notify_one();
}

}  // namespace vm
