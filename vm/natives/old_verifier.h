#pragma once

#include "vm/core/class.h"

namespace vm {

/// Verifies a class of version 50 or earlier by type inference (JVMS 4.10.2), with the JDK's libverify.
/// Throws VerifyError, or whatever loading the classes that it names throws.
void verify_old_class(Class& type);

}  // namespace vm
