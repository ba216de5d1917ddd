#pragma once

#include <string_view>

// All that the rest of the VM knows of the JDK's tools.

namespace vm::tools {

/// Tools look for a VM's files here, whatever java.io.tmpdir says.
inline constexpr std::string_view kTemporaryFolder = "/tmp";

/// Starts to listen to the heap, and makes the counter file. Call it before any thread runs.
/// Throws gc::InputError.
void prepare();
/// Lets tools in, once the class library has started. Throws JavaException if the JMX agent is wanted and fails.
void start();
/// Removes this process's files.
void stop();

/// SIGQUIT asks for a thread dump, unless a tool has left a file that asks for the attach listener.
void handle_quit_signal();

/// Obeys -XX:+HeapDumpOnOutOfMemoryError and -XX:+ExitOnOutOfMemoryError, before the error is thrown.
/// True if the process must now end.
[[nodiscard]] bool report_out_of_memory(std::string_view message);

}  // namespace vm::tools
