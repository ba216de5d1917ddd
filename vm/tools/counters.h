#pragma once

// The VM's own counters, under HotSpot's names.

namespace vm::tools {

/// Fills the counter file, and starts the thread that refreshes it. For a running thread.
void start_counters();
void stop_counters();

}  // namespace vm::tools
