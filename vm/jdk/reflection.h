#pragma once

#include "vm/loader/class.h"

// The objects of java.lang.reflect.

namespace vm {

/// A Method or a Constructor.
Handle reflect_method(Method& method);
Handle reflect_field(Field& field);

/// The member that such an object stands for. These never collect.
Method& reflected_method(Handle executable);
Field& reflected_field(Handle field);

}  // namespace vm
