#pragma once

#include "vm/core/class.h"

// The lines of -Xlog:class+load and class+unload, and of -XX:+TraceClassLoading and TraceClassUnloading.

namespace vm {

/// `source` is empty if the class's definer named none.
void log_loading(const Class& type, std::string_view source);
void log_unloading(const Class& type);

}  // namespace vm
