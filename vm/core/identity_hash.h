#pragma once

#include <cstdint>

#include "vm/base/slot.h"

namespace vm {

/// Never collects.
int32_t identity_hash(Ref object);

}  // namespace vm
