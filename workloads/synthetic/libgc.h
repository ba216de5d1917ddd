#pragma once

#include <cstddef>
#include <string>

#include "workloads/synthetic/native_memory.h"

namespace workloads {

/// The conservative collector of Boehm, Demers and Weiser, which finds the roots on the threads' stacks by itself.
struct Libgc {
  /// Call it once, on the main thread. With 0 bytes the heap grows as libgc sees fit. Its collections go into a
  /// unified log, if a file is named. Throws InputError.
  static void start(size_t heap_bytes, const std::string& log_file);
  /// Ends the log. Throws InputError.
  static void finish();

  static void* allocate(size_t bytes, bool has_links);
  static void free(void* /*object*/) {}

  /// Makes the calling thread known to libgc for as long as it exists.
  struct Thread {
    Thread();
    Thread(const Thread&) = delete;
    Thread& operator=(const Thread&) = delete;
    ~Thread();
  };
};

using LibgcMemory = NativeMemory<Libgc>;

}  // namespace workloads
