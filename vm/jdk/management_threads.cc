// ThreadMXBean. Threads are named by their ids, and 0 is the calling thread.

#include <algorithm>
#include <ctime>

#include "vm/jdk/known.h"
#include "vm/jdk/management.h"
#include "vm/jdk/thread_dump.h"
#include "vm/jdk/throwables.h"
#include "vm/runtime/runtime.h"

namespace vm::management {
namespace {

constexpr int32_t kSuspendedFlag = 0x100000;
constexpr int32_t kInNativeFlag = 0x400000;
constexpr int64_t kUnknown = -1;

constinit JavaField<int64_t> kThreadId{"java/lang/Thread", "tid"};
constinit JavaClass kInfoClass{"java/lang/management/ThreadInfo"};
constinit JavaMethod kNewInfo{"java/lang/management/ThreadInfo", "<init>",
                              "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ"
                              "[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V"};

Handle array_of(Class& component, const std::vector<Handle>& objects) {
  return map_to_array(component, objects, std::identity());
}

Handle new_info(const ThreadSnapshot& snapshot, bool with_monitors) {
  int32_t state = static_cast<int32_t>(snapshot.status) | (snapshot.suspended ? kSuspendedFlag : 0) |
                  (snapshot.in_native ? kInNativeFlag : 0);
  Handle monitors = array_of(*kObjectClass, with_monitors ? snapshot.monitors : std::vector<Handle>());
  // A lock stack does not say which frame took a lock.
  Handle depths = new_array_of(primitive_class('I'), monitors.length());
  std::ranges::fill(depths.elements<int32_t>(), kUnknown);
  return kNewInfo.construct(snapshot.thread, state, snapshot.awaited, snapshot.owner, snapshot.blocked_count, kUnknown,
                            snapshot.waited_count, kUnknown, new_stack_trace(snapshot.activations), monitors, depths,
                            array_of(*kObjectClass, snapshot.synchronizers));
}

/// Null `ids` asks for all threads, and a negative depth for all frames. A dead thread's element is null.
Handle dump_threads(Handle ids, jboolean with_monitors, jboolean with_synchronizers, jint max_depth) {
  auto snapshots = snapshot_threads(max_depth < 0 ? SIZE_MAX : max_depth, with_synchronizers != 0);
  auto describe = [&](const ThreadSnapshot& snapshot) { return new_info(snapshot, with_monitors != 0); };
  if (!ids) return map_to_array(*kInfoClass, snapshots, describe);
  std::vector<int64_t> wanted(ids.elements<int64_t>().begin(), ids.elements<int64_t>().end());
  return map_to_array(*kInfoClass, wanted, [&](int64_t id) {
    auto found = std::ranges::find(snapshots, id, [](auto& snapshot) { return kThreadId.get(snapshot.thread); });
    return found != snapshots.end() ? describe(*found) : Handle();
  });
}

jint thread_info(Handle ids, jint max_depth, Handle infos) {
  Handle found = dump_threads(non_null(ids), JNI_FALSE, JNI_FALSE, max_depth);
  copy_array(found, 0, infos, 0, found.length());
  return 0;
}

Handle deadlocks(jboolean monitors_only) {
  std::vector<Handle> threads = find_deadlocked_threads(monitors_only != 0);
  return threads.empty() ? Handle() : array_of(*kThreadClass, threads);
}

Handle monitor_deadlocks() { return deadlocks(JNI_TRUE); }

/// -1 if there is no such thread.
template <class Measure>
jlong measure_thread(jlong id, Measure measure) {
  if (id == 0) return measure(Thread::current());
  uint32_t id_offset = kThreadId.offset();
  std::scoped_lock lock(runtime().threads_mutex);
  for (const Thread* thread : runtime().threads) {
    if (thread->java_thread != Ref::null && gc::field<int64_t>(thread->java_thread, id_offset) == id)
      return measure(*thread);
  }
  return kUnknown;
}

jlong allocated_bytes(jlong id) {
  return measure_thread(id, [](const Thread& thread) { return static_cast<jlong>(thread.mutator.allocated_bytes()); });
}

jlong cpu_nanoseconds(jlong id, jboolean with_system_time) {
  return measure_thread(id, [&](const Thread& thread) {
    // The low bits of a Linux CPU clock's id say what it counts.
    constexpr clockid_t kKindMask = 3;
    constexpr clockid_t kUserTime = 1;
    clockid_t clock = 0;
    timespec time{};
    if (pthread_getcpuclockid(thread.native_thread, &clock) != 0) return kUnknown;
    if (with_system_time == JNI_FALSE) clock = (clock & ~kKindMask) | kUserTime;
    return clock_gettime(clock, &time) == 0 ? time.tv_sec * std::nano::den + time.tv_nsec : kUnknown;
  });
}

template <auto measure, class... Choices>
void measure_each(Handle ids, Handle results, Choices... choices) {
  if (non_null(ids).length() != non_null(results).length()) throw_new("java/lang/IllegalArgumentException");
  std::ranges::transform(ids.elements<jlong>(), results.elements<jlong>().begin(),
                         [&](jlong id) { return measure(id, choices...); });
}

void allocated_bytes_of_each(Handle ids, Handle results) { measure_each<allocated_bytes>(ids, results); }

void cpu_nanoseconds_of_each(Handle ids, Handle results, jboolean with_system_time) {
  measure_each<cpu_nanoseconds>(ids, results, with_system_time);
}

}  // namespace

void add_thread_functions(Table& table) {
  table[kGetThreadInfo] = entry<thread_info>;
  table[kDumpThreads] = entry<dump_threads>;
  table[kFindDeadlocks] = entry<deadlocks>;
  table[kFindMonitorDeadlocks] = entry<monitor_deadlocks>;
  table[kGetOneThreadAllocatedMemory] = entry<allocated_bytes>;
  table[kGetThreadAllocatedMemory] = entry<allocated_bytes_of_each>;
  table[kGetThreadCpuTime] = entry<cpu_nanoseconds>;
  table[kGetThreadCpuTimes] = entry<cpu_nanoseconds_of_each>;
}

}  // namespace vm::management
