#pragma once

#include <string>

#include "gc/heap/mutator.h"

namespace vm {

/// The VM's part of a crash report: the Java stack of the faulting thread, or else of the one that asked for the pause.
std::string describe_crashed_program(const gc::Mutator* requester);

}  // namespace vm
