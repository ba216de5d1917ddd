#pragma once

#include <functional>

#include "vm/core/class.h"

// Tools see the heap as a graph, and so need no collector's help. They see no garbage.

namespace vm::tools {

/// The classes that have a mirror: the last collection did not find them dead. The world must be stopped.
std::vector<Class*> present_classes();

/// Shows `visit` each object that a root or a present class leads to, through references of any strength.
/// The world must be stopped. An object that is to be used afterwards must be taken with Handle::of_weak().
void for_each_object(const std::function<void(Ref)>& visit);

/// Whether the object is a java.lang.Class.
bool is_mirror(Ref object);

}  // namespace vm::tools
