#pragma once

namespace vm {

/// Starts the thread that hands signals to Java's handlers. From then on SIGQUIT goes to the tools, and
/// SIGPIPE and SIGXFSZ only make the write fail.
void start_signal_dispatcher();

}  // namespace vm
