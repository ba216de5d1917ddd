#pragma once

#include "vm/core/loader.h"
#include "vm/core/stack_walk.h"

namespace vm {

inline bool is_boot_class(const Class& type, std::string_view name) {
  return type.name == name && type.loader->is_boot();
}

/// Whether the method only passes on a call that was made by reflection or through a method handle.
bool is_intermediary(const Method& method);

/// The class of the newest method that is no intermediary. Null if there is none. Never collects.
Class* caller_class(StackCursor cursor = StackCursor(Thread::current()));

}  // namespace vm
