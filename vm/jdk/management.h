#pragma once

#include <array>
#include <functional>

#include "gc/heap/heap.h"
#include "vm/jni/function_table.h"

// java.lang.management. The JDK's libmanagement reaches the VM through one table of functions.

namespace vm {

/// Starts to follow the pools' peaks and their use after collections. Call it before any thread runs.
void watch_memory_pools();

namespace management {

/// The places in version 3 of the table.
enum Function : uint8_t {
  kGetVersion = 2,
  kGetOptionalSupport = 3,
  kGetThreadInfo = 4,
  kGetMemoryPools = 5,
  kGetMemoryManagers = 6,
  kGetMemoryPoolUsage = 7,
  kGetPeakMemoryPoolUsage = 8,
  kGetOneThreadAllocatedMemory = 9,
  kGetThreadAllocatedMemory = 10,
  kGetMemoryUsage = 11,
  kGetLongAttribute = 12,
  kGetBoolAttribute = 13,
  kSetBoolAttribute = 14,
  kFindMonitorDeadlocks = 16,
  kGetVMGlobalNames = 18,
  kGetVMGlobals = 19,
  kResetStatistic = 21,
  kGetPoolCollectionUsage = 24,
  kGetThreadCpuTime = 27,
  kGetThreadCpuTimes = 28,
  kFindDeadlocks = 30,
  kDumpThreads = 33,
};

using Table = std::array<void*, 40>;

void add_memory_functions(Table& table);
void add_thread_functions(Table& table);

/// The object that `make` gave when this key was first asked for. It lives for good.
Handle lasting_object(const std::string& key, const std::function<Handle()>& make);

gc::PauseTotal pause_total_of(Handle collector_bean);
void reset_peak_usage(Handle pool_bean);

}  // namespace management
}  // namespace vm
