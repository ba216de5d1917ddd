// jdk.internal.perf.Perf: the counters that the class library keeps. They lie in this process's own memory.

#include <algorithm>
#include <chrono>

#include "vm/jdk/builtins.h"
#include "vm/jni/function_table.h"

namespace vm {
namespace {

/// Counters last as long as the process.
Handle new_counter(Handle name, Bytes value, size_t capacity) {
  non_null(name);
  auto* memory = new uint8_t[capacity]();
  std::copy_n(value.begin(), std::min(value.size(), capacity), memory);
  return new_direct_buffer(memory, static_cast<jlong>(capacity));
}

Handle create_long(Handle /*perf*/, Handle name, int32_t /*variability*/, int32_t /*units*/, int64_t value) {
  return new_counter(name, std::bit_cast<std::array<uint8_t, sizeof value>>(value), sizeof value);
}

Handle create_bytes(Handle /*perf*/, Handle name, int32_t /*variability*/, int32_t /*units*/, Handle value,
                    int32_t capacity) {
  if (capacity < 0) throw_new("java/lang/IllegalArgumentException");
  return new_counter(name, non_null(value).elements<uint8_t>(), capacity);
}

const auto kStart = std::chrono::steady_clock::now();

int64_t ticks() { return std::chrono::nanoseconds(std::chrono::steady_clock::now() - kStart).count(); }
int64_t ticks_per_second() { return std::nano::den; }
void attach() { throw_unsupported("jdk.internal.perf.Perf.attach"); }
void register_natives() {}

const Implementations kPerf{"jdk/internal/perf/Perf",
                            {{"registerNatives", builtin<register_natives>},
                             {"createLong", builtin<create_long>},
                             {"createByteArray", builtin<create_bytes>},
                             {"highResCounter", builtin<ticks>},
                             {"highResFrequency", builtin<ticks_per_second>},
                             {"attach(Ljava/lang/String;II)Ljava/nio/ByteBuffer;", builtin<attach>}}};

}  // namespace
}  // namespace vm
