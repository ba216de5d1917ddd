#pragma once

// How jcmd, jstack, jmap and jinfo reach the VM: the socket /tmp/.java_pidPID, with one request for each connection.
// There is no socket and no thread for it until the first tool asks.

namespace vm::tools {

/// Requests wait until this is called, when the VM has started. It obeys -XX:+StartAttachListener.
void allow_attach();

/// For SIGQUIT: if a tool has left its trigger file, starts to listen and returns true.
bool answer_attach_trigger();

void remove_attach_socket();

}  // namespace vm::tools
