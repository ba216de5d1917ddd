#include "gc/base/resources.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <system_error>

namespace gc {
namespace {

std::terminate_handler earlier_terminate;

/// Other threads are still running, so no static destructor may.
[[noreturn]] void end_process(const char* message) {
  // The first thread to get here is the only one to speak.
  static std::mutex ending;
  ending.lock();
  std::fputs(message, stderr);
  std::_Exit(EXIT_FAILURE);
}

void on_terminate() {
  try {
    if (std::current_exception()) throw;
  } catch (const std::bad_alloc&) {
    out_of_native_memory();
  } catch (...) {
    earlier_terminate();
  }
  earlier_terminate();
}

}  // namespace

bool has_address_space(size_t bytes) {
  void* room = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

std::thread start_thread(std::string_view purpose, std::function<void()> body) {
  try {
    return std::thread([body = std::move(body)] {
      if (!has_room_for_thread()) out_of_native_memory();
      body();
    });
  } catch (const std::system_error& error) {
    end_process(
        fmt::format("gclab: cannot start {}: {}; raise `ulimit -u` or `ulimit -v`\n", purpose, error.what()).c_str());
  }
}

void out_of_native_memory() { end_process("gclab: out of native memory; lower -Xmx or raise `ulimit -v`\n"); }

void end_when_out_of_native_memory() {
  std::set_new_handler(out_of_native_memory);
  earlier_terminate = std::set_terminate(on_terminate);
}

}  // namespace gc
