#include "vm/jdk/management.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>

#include "vm/jdk/known.h"
#include "vm/jdk/strings.h"
#include "vm/loader/class_registry.h"
#include "vm/runtime/runtime.h"

namespace vm {
namespace management {
namespace {

constexpr jint kVersion = 0x20030000;

enum class Number : int32_t {
  loaded_classes = 1,
  unloaded_classes = 2,
  started_threads = 3,
  live_threads = 4,
  peak_threads = 5,
  daemon_threads = 6,
  start_time = 7,
  collection_time = 9,
  collections = 10,
  uptime = 11,
  flags = 104,
  process_id = 201,
};

enum class Switch : int32_t { verbose_gc = 21, verbose_classes, contention_times, cpu_times, allocation_counts };
enum class Statistic : int32_t { peak_threads = 801, peak_pool_usage = 805 };

/// One of HotSpot's flags, as libmanagement_ext reads it.
struct FlagRecord {
  enum Type : int32_t { kBoolean = 1, kLong = 3 };
  static constexpr int32_t kErgonomic = 6;
  static constexpr uint32_t kExternal = 2;

  jobject name;
  jlong value;
  Type type;
  int32_t origin;
  uint32_t bits;
  std::array<void*, 2> reserved;
};

struct Flag {
  std::string name;
  FlagRecord::Type type;
  size_t value;
};

/// The flags from which libraries work out the sizes of objects and of the heap.
std::vector<Flag> flags() {
  return {{"UseCompressedOops", FlagRecord::kBoolean, sizeof(Ref) == 4},
          {"ObjectAlignmentInBytes", FlagRecord::kLong, gc::kWordBytes},
          {"MaxHeapSize", FlagRecord::kLong, runtime().heap.usage().max}};
}

Handle name_of(const Flag& flag) {
  return lasting_object("flag " + flag.name, [&] { return new_string(flag.name); });
}

Handle flag_names() { return map_to_array(*kStringClass, flags(), name_of); }

/// Null `names` asks for all. Returns how many there are; an unknown flag's record has no name.
jint read_flags(Handle names, FlagRecord* records, jint capacity) {
  if (!names) names = flag_names();
  jint found = 0;
  for (jint i = 0; i < std::min(capacity, names.length()); ++i) {
    records[i] = {};
    std::string wanted = to_utf8(non_null(names.element(i)));
    for (const Flag& flag : flags()) {
      if (flag.name != wanted) continue;
      records[i] = {reinterpret_cast<jobject>(name_of(flag).root()),
                    static_cast<jlong>(flag.value),
                    flag.type,
                    FlagRecord::kErgonomic,
                    FlagRecord::kExternal,
                    {}};
      ++found;
    }
  }
  return found;
}

jlong thread_count(Number which) {
  std::scoped_lock lock(runtime().threads_mutex);
  if (which == Number::started_threads) return static_cast<jlong>(runtime().started_threads);
  if (which == Number::peak_threads) return static_cast<jlong>(runtime().peak_threads);
  return std::ranges::count_if(runtime().threads,
                               [&](Thread* thread) { return which == Number::live_threads || thread->daemon; });
}

/// -1 for a number that the VM does not have.
jlong read_number(Handle bean, Number which) {
  using namespace std::chrono_literals;
  switch (which) {
    case Number::loaded_classes:
      return static_cast<jlong>(class_counts().loaded);
    case Number::unloaded_classes:
      return static_cast<jlong>(class_counts().unloaded);
    case Number::started_threads:
    case Number::live_threads:
    case Number::peak_threads:
    case Number::daemon_threads:
      return thread_count(which);
    case Number::start_time:
      return runtime().start_time.time_since_epoch() / 1ms;
    case Number::uptime:
      return (std::chrono::system_clock::now() - runtime().start_time) / 1ms;
    case Number::collection_time:
      return static_cast<jlong>(pause_total_of(bean).total_ms);
    case Number::collections:
      return static_cast<jlong>(pause_total_of(bean).count);
    case Number::flags:
      return std::ssize(flags());
    case Number::process_id:
      return getpid();
    default:
      return -1;
  }
}

/// Java leaves out the measurements whose switch is off; they cost nothing until they are read.
std::atomic<bool>* switch_for(Switch which) {
  static std::atomic<bool> cpu_times{true};
  static std::atomic<bool> allocation_counts{true};
  if (which == Switch::cpu_times) return &cpu_times;
  return which == Switch::allocation_counts ? &allocation_counts : nullptr;
}

jboolean read_switch(Switch which) {
  if (which == Switch::verbose_gc) return std::ranges::count(runtime().options.arguments, "-verbose:gc") != 0;
  return switch_for(which) != nullptr && *switch_for(which);
}

jboolean set_switch(Switch which, jboolean on) {
  if (switch_for(which) != nullptr) return switch_for(which)->exchange(on != 0);
  if (on != read_switch(which)) throw_unsupported("Changing verbose output with jmm_SetBoolAttribute");
  return on;
}

jboolean reset_statistic(jvalue subject, Statistic which) {
  if (which == Statistic::peak_pool_usage) {
    reset_peak_usage(handle_of(subject.l));
  } else if (which == Statistic::peak_threads) {
    std::scoped_lock lock(runtime().threads_mutex);
    runtime().peak_threads = runtime().threads.size();
  } else {
    throw_unsupported(fmt::format("jmm_ResetStatistic of statistic {}", static_cast<int>(which)));
  }
  return JNI_TRUE;
}

jint version() { return kVersion; }

jint optional_support(uint32_t* bits) {
  enum : uint8_t {
    kOwnCpuTime = 8,
    kOthersCpuTime = 16,
    kMonitorUsage = 32,
    kSynchronizerUsage = 64,
    kAllocation = 128
  };
  *bits = kOwnCpuTime | kOthersCpuTime | kMonitorUsage | kSynchronizerUsage | kAllocation;
  return 0;
}

constexpr std::pair<size_t, std::string_view> kMissingFunctions[] = {
    {15, "GetLongAttributes"},
    {17, "GetThreadCpuTime"},
    {20, "GetInternalThreadTimes"},
    {22, "SetPoolSensor"},
    {23, "SetPoolThreshold"},
    {25, "GetGCExtAttributeInfo"},
    {26, "GetLastGCStat"},
    {29, "DumpHeap0"},
    {31, "SetVMGlobal"},
    {32, "GetTotalThreadAllocatedMemory"},
    {34, "SetGCNotificationEnabled"},
    {35, "GetDiagnosticCommands"},
    {36, "GetDiagnosticCommandInfo"},
    {37, "GetDiagnosticCommandArgumentsInfo"},
    {38, "ExecuteDiagnosticCommand"},
    {39, "SetDiagnosticFrameworkNotificationEnabled"},
};

template <size_t index>
jlong refuse() {
  throw_unsupported(fmt::format("jmm_{}", kMissingFunctions[index].second));
}

Table make_table() {
  Table table{};
  [&]<size_t... index>(std::index_sequence<index...>) {
    ((table[kMissingFunctions[index].first] = entry<refuse<index>>), ...);
  }(std::make_index_sequence<std::size(kMissingFunctions)>());
  table[kGetVersion] = entry<version>;
  table[kGetOptionalSupport] = entry<optional_support>;
  table[kGetLongAttribute] = entry<read_number>;
  table[kGetBoolAttribute] = entry<read_switch>;
  table[kSetBoolAttribute] = entry<set_switch>;
  table[kResetStatistic] = entry<reset_statistic>;
  table[kGetVMGlobalNames] = entry<flag_names>;
  table[kGetVMGlobals] = entry<read_flags>;
  add_memory_functions(table);
  add_thread_functions(table);
  return table;
}

constinit JavaMethod kSetProperty{"java/util/Properties", "setProperty",
                                  "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;"};

Handle add_agent_properties(Handle properties) {
  const Options& options = runtime().options;
  auto set = [&](std::string_view key, const std::string& value) {
    kSetProperty.call_virtual(properties, new_string(key), new_string(value));
  };
  auto command = options.properties.find("sun.java.command");
  set("sun.java.command", command != options.properties.end() ? command->second : "");
  set("sun.jvm.flags", "");
  set("sun.jvm.args", fmt::to_string(fmt::join(options.arguments, " ")));
  return properties;
}

}  // namespace

Handle lasting_object(const std::string& key, const std::function<Handle()>& make) {
  static auto& [mutex, roots] = *new std::pair<std::mutex, std::map<std::string, Ref*>>;
  std::unique_lock lock(mutex);
  if (!roots.contains(key)) {
    lock.unlock();
    Handle made = make();
    lock.lock();
    if (!roots.contains(key)) roots[key] = runtime().strong_roots.add(*made);
  }
  return Handle::at(roots[key]);
}

}  // namespace management

VM_EXPORT const void* JVM_GetManagement(jint version) {
  static const management::Table table = management::make_table();
  return version == management::kVersion ? table.data() : nullptr;
}

VM_EXPORT jobject JVM_GetVmArguments(JNIEnv*) {
  return enter_vm([] {
    return map_to_array(*kStringClass, runtime().options.arguments,
                        [](auto& argument) { return new_string(argument); });
  });
}

VM_EXPORT jobject JVM_InitAgentProperties(JNIEnv*, Handle properties) {
  return enter_vm([&] { return management::add_agent_properties(properties); });
}

/// Tools look for a VM's files here, whatever java.io.tmpdir says.
VM_EXPORT jobject JVM_GetTemporaryDirectory(JNIEnv*) {
  return enter_vm([] { return new_string("/tmp"); });
}

}  // namespace vm
