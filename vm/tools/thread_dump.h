#pragma once

#include <string>

namespace vm::tools {

struct ThreadDumpOptions {
  bool synchronizers = false;  ///< jstack -l
  bool extended = false;       ///< jstack -e
};

/// Each thread's state, stack and locks, and then any deadlocks, in HotSpot's format. For a running thread.
std::string describe_threads(ThreadDumpOptions options);

}  // namespace vm::tools
