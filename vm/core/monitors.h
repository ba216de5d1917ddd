#pragma once

#include "vm/core/handle.h"

// An object's lock is two bits of its header and an entry on its owner's lock stack. Threads that wait for the lock or
// for a notification queue in a side table: that is an inflated monitor, and it is gone when the last of them leaves.

namespace vm {

constexpr uint64_t kLockedBit = 1;
constexpr uint64_t kContendedBit = 2;  ///< Some thread is queued for the lock.

constexpr size_t kFewHolds = 8;

/// Whether the object is among the thread's newest few holds, as most that are asked about are.
inline bool holds_lately(const Thread& thread, Ref object) {
  size_t left = kFewHolds;
  for (auto hold = thread.locks.rbegin(); hold != thread.locks.rend() && left-- > 0; ++hold) {
    if (hold->object == object) return true;
  }
  return false;
}

/// Whether this thread holds the lock. It takes amortised constant time, however many the thread holds.
bool holds_lock(Ref object);

/// Takes the lock if it is free or this thread has taken it lately.
[[gnu::always_inline]] inline bool try_lock(Thread& thread, Ref object, const Slot* frame) {
  uint64_t header = gc::header_of(object).bits;
  bool outermost = (header & kLockedBit) == 0;
  bool taken = outermost ? gc::header_word(object).compare_exchange_strong(header, header | kLockedBit)
                         : holds_lately(thread, object);
  if (taken) thread.locks.push_back({.object = object, .outermost = outermost, .frame = frame});
  return taken;
}

/// Gives up the newest hold, if it is of `object` and no thread needs waking.
inline bool try_unlock(Thread& thread, Ref object) {
  if (thread.locks.empty() || thread.locks.back().object != object) return false;
  uint64_t header = gc::header_of(object).bits & ~kContendedBit;
  if (thread.locks.back().outermost && !gc::header_word(object).compare_exchange_strong(header, header & ~kLockedBit)) {
    return false;
  }
  thread.locks.pop_back();
  return true;
}

void lock(Handle object);
/// These three throw IllegalMonitorStateException unless this thread holds the lock.
void unlock(Handle object);
void wait(Handle object, int64_t milliseconds);
void notify(Handle object, bool all);

/// A synchronized block. It does nothing for null.
class Synchronized {
 public:
  explicit Synchronized(Handle object) : object_(object) {
    if (object_) lock(object_);
  }
  ~Synchronized();
  Synchronized(const Synchronized&) = delete;
  Synchronized& operator=(const Synchronized&) = delete;

 private:
  Handle object_;
};

}  // namespace vm
