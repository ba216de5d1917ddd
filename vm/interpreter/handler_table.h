#pragma once

#include "gc/heap/inline_barriers.h"
#include "vm/code/instruction.h"

namespace vm {

/// Chooses the handlers whose loads and stores of references run this barrier and no other.
void select_handlers(gc::BarrierKind barrier);
Handler handler_of(Opcode opcode);
/// A handler that executes `first` and goes on to `second` with no dispatch between, if there is one.
Handler handler_of(Opcode first, Opcode second);

}  // namespace vm
