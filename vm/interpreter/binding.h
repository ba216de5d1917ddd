#pragma once

#include <optional>

#include "vm/classfile/bytecode.h"
#include "vm/code/instruction.h"
#include "vm/core/class.h"

// From a bytecode that names a constant to the instruction that it needs. Translation binds what is resolved already;
// the rest is resolved and bound when it first runs.

namespace vm {

/// One such bytecode.
struct Use {
  Method& method;
  uint32_t bci;
  Decoded decoded;
};

struct Binding {
  Opcode opcode{Op::load_root};  ///< Without a call's form.
  int32_t c = 0;
  uint64_t w = 0;
  /// What is loaded first: a static field's mirror, a constant, or a call's appendix.
  Root* root = nullptr;
  Method* method = nullptr;
  Field* field = nullptr;
  Class* type = nullptr;
  /// Whether the instruction may run from now on with no further check: any class that it needs is initialised.
  bool is_final = true;
};

/// Resolves, checks and initialises all that the bytecode needs, or throws.
void resolve(const Use& use);

/// Empty if resolve() has work left. Never collects.
std::optional<Binding> bind(const Use& use);

/// Whether a method constant is a call of a method handle or variable handle, which takes an appendix.
bool names_handle_call(const ClassFile& file, uint16_t index);

/// How a field or an array's element is read and written, by its descriptor letter.
Type storage_type(char letter);

}  // namespace vm
