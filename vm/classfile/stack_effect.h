#pragma once

#include <algorithm>

#include "vm/classfile/bytecode.h"

namespace vm {

/// The basic types (I, J, F, D or L) that an instruction pops, from the deepest, and the one it pushes (or V).
struct Operands {
  std::string_view popped;
  char pushed = 'V';
};

/// For an instruction in its general form that is no shuffle, and whose types no constant decides.
Operands fixed_operands(Bytecode code);

/// A dup copies the `top` slots to beneath the next `under`. A swap moves them there.
struct Shuffle {
  int top;
  int under;
  bool copies;
};

constexpr bool is_shuffle(Bytecode code) { return code >= Bytecode::dup && code <= Bytecode::swap; }
constexpr Shuffle shuffle_of(Bytecode code) {
  if (code == Bytecode::swap) return {1, 1, false};
  int form = static_cast<int>(code) - static_cast<int>(Bytecode::dup);
  return {1 + form / 3, form % 3, true};
}

/// Shuffles a model of the operand stack, whose top is its last element.
template <class Slot>
void apply(Shuffle shuffle, std::vector<Slot>& stack) {
  auto end = static_cast<std::ptrdiff_t>(stack.size());
  for (int i = 0; shuffle.copies && i < shuffle.top; ++i) stack.push_back(stack[end - shuffle.top + i]);
  std::rotate(stack.begin() + end - shuffle.top - shuffle.under, stack.begin() + end - shuffle.top,
              stack.begin() + end);
}

/// How many slots an instruction pops, and then pushes.
struct StackEffect {
  int popped;
  int pushed;
};

/// For an instruction whose constant, if it names one, is of the right kind.
StackEffect stack_effect(const ClassFile& file, const Decoded& instruction);

/// The field descriptor of what ldc pushes for a constant. Empty if the constant is not loadable.
std::string_view loaded_type(const ClassFile& file, uint16_t index);

}  // namespace vm
