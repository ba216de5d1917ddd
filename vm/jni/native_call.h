#pragma once

#include "vm/core/class.h"

namespace vm {

/// Runs a native method whose frame is the thread's newest, and whose `arguments` are that frame's registers. It links
/// the method on its first call: to a builtin, or else to a JNI function. It takes the lock of a synchronized method.
/// A builtin throws JavaException, and a JNI function leaves its exception pending. A Ref result is bare.
Slot call_native(Method& method, Slot* arguments);

}  // namespace vm
