#pragma once

#include "vm/core/class.h"

namespace vm {

/// Places a class's own instance fields after its superclass's, and tells the heap of the type.
void lay_out_instances(Class& type);
/// Places the static fields after java.lang.Class's own, which makes the mirror a type of its own.
/// Returns the mirror's size.
size_t lay_out_mirror(Class& type, Class& class_class);
void lay_out_array(Class& type);

}  // namespace vm
