#pragma once

#include <vector>

#include "gc/config/flag.h"

namespace vm {

/// The VM's own flags, at their defaults.
std::vector<gc::Flag> declared_flags();

}  // namespace vm
