#pragma once

#include "vm/classfile/class_file.h"

namespace vm {

/// What the instruction at `bci` failed to do and which expression was null, in HotSpot's words (JEP 358).
/// Empty if the instruction cannot meet a null, or constructs the exception itself.
std::optional<std::string> describe_null_pointer(const ClassFile& file, const MemberInfo& method, uint32_t bci);

}  // namespace vm
