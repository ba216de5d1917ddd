#pragma once

#include "vm/classfile/class_file.h"

namespace vm {

/// Bytecode without jsr and ret. A subroutine's locals hold references or not depending on its caller, so exact stack
/// maps need a copy of it for each call.
struct ExpandedBody {
  std::vector<uint8_t> bytecode;
  std::vector<ExceptionHandler> handlers;
  std::vector<uint32_t> original_bci;  ///< For each byte of `bytecode`.
};

/// Empty if the verified `body` has no subroutine. A return address becomes null, so max_stack and max_locals hold.
std::optional<ExpandedBody> expand_subroutines(const MethodBody& body);

}  // namespace vm
