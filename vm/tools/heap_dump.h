#pragma once

#include <functional>
#include <string>

// Heap dumps in HPROF. Each returns the file's size, or throws std::runtime_error and leaves no file.

namespace vm::tools {

/// For a running thread. With `collects_first`, objects that only weak references keep are not in the dump.
size_t dump_heap(const std::string& path, bool collects_first, int gzip_level = 0);
/// For the thread that has stopped the world.
size_t dump_stopped_heap(const std::string& path, int gzip_level);

/// Runs `dump`, and returns the lines that HotSpot prints about it, whether it worked or not.
std::string narrate_heap_dump(const std::string& path, const std::function<size_t()>& dump);

}  // namespace vm::tools
