#pragma once

#include "vm/core/class.h"

namespace vm {

/// Verifies a class and its supertypes (JVMS 5.4), once.
void link(Class& type);

void run_initialization(Class& type);

/// Returns when the class is initialised, or if this thread is initialising it (JVMS 5.5).
inline void initialize(Class& type) {
  if (!type.is_initialized()) run_initialization(type);
}

}  // namespace vm
