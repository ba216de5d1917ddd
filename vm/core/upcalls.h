#pragma once

#include <jni.h>

#include <span>
#include <string_view>

#include "vm/core/class.h"

// All that the lower layers need of the higher ones.

namespace vm {

struct Upcalls {
  /// The interpreter: see invoke().
  Slot (*interpret)(Method& method, std::span<const Slot> arguments);
  /// Verifies a class that has no stack maps. Throws JavaException.
  void (*verify_old_class)(Class& type);
  /// Is told of an OutOfMemoryError before it is thrown, and may end the process.
  void (*report_out_of_memory)(std::string_view message);
  /// What native code is given as its JNIEnv's functions, and as its JavaVM.
  const JNINativeInterface_* jni_functions;
  JavaVM* java_vm;
};

/// boot() fills it in before the first thread is made.
inline constinit Upcalls upcalls{};

}  // namespace vm
