#pragma once

#include "vm/core/class.h"

namespace vm {

/// Makes a MemberName stand for a method.
void init_member_name(Handle member_name, Method& method);

}  // namespace vm
