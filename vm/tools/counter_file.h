#pragma once

#include <cstdint>
#include <optional>
#include <ratio>
#include <span>
#include <string>
#include <string_view>

// The file of named counters, /tmp/hsperfdata_USER/PID, which jps and jstat map into their memory.

namespace vm::tools {

enum class Units : uint8_t { none = 1, bytes, ticks, events, text, hertz };
/// A reader looks at a constant only once.
enum class Variability : uint8_t { constant = 1, monotonic, variable };

/// A tick is a nanosecond.
inline constexpr int64_t kTicksPerSecond = std::nano::den;
/// Since the VM started.
int64_t ticks();

/// The counters lie in private memory if a flag says so, or if the user's folder is not safe to use.
void create_counter_file();
/// Tells readers that the VM has started.
void mark_counter_file_ready();
void remove_counter_file();
/// Removes the files that this user's killed VMs have left.
void remove_stale_counter_files();

/// The whole file.
std::span<char> own_counters();

/// Both last as long as the process. One that does not fit the file lies in private memory.
int64_t& add_number(std::string_view name, Units units, Variability variability, int64_t value = 0);
std::span<char> add_bytes(std::string_view name, Units units, Variability variability, std::string_view value,
                          size_t capacity);

/// Maps another VM's file for reading. `user` is by default the process's owner. Throws std::invalid_argument.
std::span<char> map_counters(int pid, std::optional<std::string> user);
void unmap_counters(std::span<char> counters);

}  // namespace vm::tools
