#pragma once

#include "vm/runtime/handle.h"

// java.lang.Integer and its kin. Types are descriptor letters.

namespace vm {

/// A new box, as reflection makes them.
Handle box(char type, Slot value);

/// The primitive type that `object` boxes, or 0 if it is null or no box.
char boxed_type(Ref object);
/// `object` must be a box.
Slot unbox(Ref object);

}  // namespace vm
