#include "vm/jdk/thread_dump.h"

#include <fmt/format.h>

#include <map>
#include <ranges>

#include "vm/jdk/known.h"
#include "vm/jdk/strings.h"
#include "vm/jdk/threads.h"
#include "vm/jdk/throwables.h"
#include "vm/runtime/monitors.h"
#include "vm/runtime/runtime.h"

namespace vm {
namespace {

constexpr std::string_view kSynchronizer = "java/util/concurrent/locks/AbstractOwnableSynchronizer";

constinit JavaClass kSynchronizerClass{kSynchronizer};
constinit JavaField<Handle> kSynchronizerOwner{kSynchronizer, "exclusiveOwnerThread"};
constinit JavaField<Handle> kParkBlocker{"java/lang/Thread", "parkBlocker"};
constinit JavaField<Handle> kThreadName{"java/lang/Thread", "name"};
constinit JavaField<int64_t> kThreadId{"java/lang/Thread", "tid"};

bool is_parked(ThreadStatus status) { return status == ThreadStatus::parked || status == ThreadStatus::timed_parked; }

std::string_view name_of(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::runnable:
      return "RUNNABLE";
    case ThreadStatus::sleeping:
      return "TIMED_WAITING (sleeping)";
    case ThreadStatus::waiting:
      return "WAITING (on object monitor)";
    case ThreadStatus::timed_waiting:
      return "TIMED_WAITING (on object monitor)";
    case ThreadStatus::parked:
      return "WAITING (parking)";
    case ThreadStatus::timed_parked:
      return "TIMED_WAITING (parking)";
    case ThreadStatus::blocked:
      return "BLOCKED (on object monitor)";
    default:
      return "TERMINATED";
  }
}

/// The threads that Java knows to be alive. The others must be stopped.
std::vector<Thread*> live_threads() {
  std::vector<Thread*> threads = runtime().threads;
  std::erase_if(threads, [](Thread* thread) {
    return thread->java_thread == Ref::null || native_thread_of(thread->java_thread) != thread;
  });
  return threads;
}

/// Finds the reachable instances of a class. The other threads must be stopped.
class InstanceSearch final : gc::RootVisitor {
 public:
  std::vector<Ref> find(const Class& type) {
    std::vector<Ref> found;
    runtime().visit_roots(*this);
    while (!to_scan_.empty()) {
      Ref object = to_scan_.back();
      to_scan_.pop_back();
      if (is_instance(object, type)) found.push_back(object);
      scan(object);
    }
    return found;
  }

 private:
  static constexpr size_t kWordBits = 64;

  void visit(std::span<Ref> slots) override {
    for (Ref object : slots) {
      uint64_t& word = seen_.begin()[static_cast<size_t>(object) / kWordBits];
      uint64_t bit = uint64_t{1} << static_cast<size_t>(object) % kWordBits;
      if (object != Ref::null && (word & bit) == 0) to_scan_.push_back(object);
      word |= bit;
    }
  }

  void scan(Ref object) {
    const Class& type = class_of(object);
    visit({type.mirror_root, 1});
    if (type.is_array() && !type.component->is_primitive())
      visit({gc::elements_of<Ref>(object), gc::length_of(object)});
    for (uint32_t offset : type.ref_offsets) visit({&gc::field<Ref>(object, offset), 1});
    if (&type != kClassClass.if_loaded()) return;
    for (const Field& field : mirrored_class(object).fields) {
      if (field.is(kStatic) && field.type() == 'L') visit({&gc::field<Ref>(object, field.offset), 1});
    }
  }

  Reservation<uint64_t> seen_{(size_t{1} << 32) / kWordBits};
  std::vector<Ref> to_scan_;
};

ThreadSnapshot snapshot_of(const Thread& thread, size_t max_depth) {
  ThreadSnapshot snapshot{Handle::of(thread.java_thread),
                          status_of(thread.java_thread),
                          thread.suspended,
                          false,
                          thread.blocked_count,
                          thread.waited_count};
  walk_stack(thread, [&](Activation newest) {
    snapshot.in_native =
        &thread != &Thread::current() && snapshot.status == ThreadStatus::runnable && newest.method->is(kNative);
    return false;
  });
  if (is_parked(snapshot.status)) {
    snapshot.awaited = kParkBlocker.get(snapshot.thread);
    if (kSynchronizerClass.is_instance(*snapshot.awaited)) snapshot.owner = kSynchronizerOwner.get(snapshot.awaited);
  } else if (snapshot.status != ThreadStatus::runnable) {
    snapshot.awaited = Handle::of(thread.blocked_on);
  }
  if (max_depth > 0) snapshot.activations = visible_activations(thread, max_depth);
  for (Activation activation : snapshot.activations) {
    // The handle keeps the class loaded after the thread has moved on.
    if (!activation.method->holder->permanent) activation.method->holder->mirror();
  }
  for (const HeldLock& lock : std::views::reverse(thread.locks)) {
    // A lock that was given up for a wait is null.
    if (lock.outermost && lock.object != Ref::null) snapshot.monitors.push_back(Handle::of(lock.object));
  }
  return snapshot;
}

void add_monitor_owners(std::span<ThreadSnapshot> snapshots) {
  std::map<Ref, Handle> owners;
  for (const ThreadSnapshot& snapshot : snapshots) {
    for (Handle monitor : snapshot.monitors) owners[*monitor] = snapshot.thread;
  }
  for (ThreadSnapshot& snapshot : snapshots) {
    if (!is_parked(snapshot.status)) snapshot.owner = owners[*snapshot.awaited];
  }
}

void add_synchronizers(std::span<ThreadSnapshot> snapshots) {
  const Class* type = kSynchronizerClass.if_loaded();
  if (type == nullptr) return;
  for (Ref synchronizer : InstanceSearch().find(*type)) {
    for (ThreadSnapshot& snapshot : snapshots) {
      if (*snapshot.thread == kSynchronizerOwner.in(synchronizer))
        snapshot.synchronizers.push_back(Handle::of(synchronizer));
    }
  }
}

}  // namespace

std::vector<ThreadSnapshot> snapshot_threads(size_t max_depth, bool with_synchronizers) {
  std::vector<ThreadSnapshot> snapshots;
  runtime().run_stopped([&] {
    for (const Thread* thread : live_threads()) snapshots.push_back(snapshot_of(*thread, max_depth));
    add_monitor_owners(snapshots);
    if (with_synchronizers) add_synchronizers(snapshots);
  });
  return snapshots;
}

std::vector<Handle> find_deadlocked_threads(bool monitors_only) {
  std::vector<ThreadSnapshot> snapshots = snapshot_threads(0);
  std::map<Ref, Ref> waits_for;
  for (const ThreadSnapshot& snapshot : snapshots) {
    bool needs_lock = snapshot.status == ThreadStatus::blocked || (!monitors_only && is_parked(snapshot.status));
    if (needs_lock) waits_for[*snapshot.thread] = *snapshot.owner;
  }
  std::vector<Handle> deadlocked;
  for (const ThreadSnapshot& snapshot : snapshots) {
    Ref other = waits_for[*snapshot.thread];
    for (size_t steps = 0; other != Ref::null && other != *snapshot.thread && steps < snapshots.size(); ++steps) {
      other = waits_for[other];
    }
    if (other == *snapshot.thread) deadlocked.push_back(snapshot.thread);
  }
  return deadlocked;
}

std::string describe_threads() {
  std::string text = "Full thread dump gclab:\n\n";
  runtime().run_stopped([&] {
    for (const Thread* thread : live_threads()) {
      Handle object = Handle::of(thread->java_thread);
      Handle name = kThreadName.get(object);
      text += fmt::format("\"{}\" #{}{}\n   java.lang.Thread.State: {}\n{}\n", name ? to_utf8(name) : "",
                          kThreadId.get(object), thread->daemon ? " daemon" : "", name_of(status_of(*object)),
                          describe_stack(*thread));
    }
  });
  return text;
}

}  // namespace vm
