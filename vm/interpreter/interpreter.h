#pragma once

#include <span>

#include "vm/core/class.h"

namespace vm {

/// Does the work of invoke(), which is what other code calls.
Slot interpret(Method& method, std::span<const Slot> arguments);

}  // namespace vm
