#pragma once

#include <functional>
#include <string_view>
#include <thread>

// When the system refuses a thread or memory. A collection cannot be unwound half way, and a run on fewer threads than
// its config says would give false figures. So the process ends, with a message and status 1.

namespace gc {

/// Whether `ulimit -v` leaves so much.
bool has_address_space(size_t bytes);

/// For a new thread to ask before its first malloc, in which jemalloc crashes if it has no room. The room is enough
/// for the stacks of the threads that are started meanwhile, too.
inline bool has_room_for_thread() { return has_address_space(64 << 20); }

/// `purpose` is for the message, as in "a worker thread of the collector".
std::thread start_thread(std::string_view purpose, std::function<void()> body);

[[noreturn]] void out_of_native_memory();

/// From now on, in the whole process, `new` does not throw, and an uncaught std::bad_alloc is not a crash.
void end_when_out_of_native_memory();

}  // namespace gc
