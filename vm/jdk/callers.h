#pragma once

#include "vm/loader/class.h"

namespace vm {

/// The class of this thread's newest method that is no part of reflection or method handles. Null if there is none.
/// Never collects.
Class* caller_class();

}  // namespace vm
