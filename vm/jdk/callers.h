#pragma once

#include "vm/loader/class.h"

namespace vm {

/// The class of this thread's newest method that is no part of reflection or method handles, leaving out the newest
/// `depth` of all. Null if there is none. Never collects.
Class* caller_class(unsigned depth);

}  // namespace vm
