#pragma once

#include "vm/classfile/class_file.h"

namespace vm {

// clang-format off
enum class Bytecode : uint8_t {
  nop, aconst_null, iconst_m1, iconst_0, iconst_1, iconst_2, iconst_3, iconst_4, iconst_5, lconst_0, lconst_1,
  fconst_0, fconst_1, fconst_2, dconst_0, dconst_1, bipush, sipush, ldc, ldc_w, ldc2_w, iload, lload, fload, dload,
  aload, iload_0, iload_1, iload_2, iload_3, lload_0, lload_1, lload_2, lload_3, fload_0, fload_1, fload_2, fload_3,
  dload_0, dload_1, dload_2, dload_3, aload_0, aload_1, aload_2, aload_3, iaload, laload, faload, daload, aaload,
  baload, caload, saload, istore, lstore, fstore, dstore, astore, istore_0, istore_1, istore_2, istore_3, lstore_0,
  lstore_1, lstore_2, lstore_3, fstore_0, fstore_1, fstore_2, fstore_3, dstore_0, dstore_1, dstore_2, dstore_3,
  astore_0, astore_1, astore_2, astore_3, iastore, lastore, fastore, dastore, aastore, bastore, castore, sastore, pop,
  pop2, dup, dup_x1, dup_x2, dup2, dup2_x1, dup2_x2, swap, iadd, ladd, fadd, dadd, isub, lsub, fsub, dsub, imul, lmul,
  fmul, dmul, idiv, ldiv, fdiv, ddiv, irem, lrem, frem, drem, ineg, lneg, fneg, dneg, ishl, lshl, ishr, lshr, iushr,
  lushr, iand, land, ior, lor, ixor, lxor, iinc, i2l, i2f, i2d, l2i, l2f, l2d, f2i, f2l, f2d, d2i, d2l, d2f, i2b, i2c,
  i2s, lcmp, fcmpl, fcmpg, dcmpl, dcmpg, ifeq, ifne, iflt, ifge, ifgt, ifle, if_icmpeq, if_icmpne, if_icmplt,
  if_icmpge, if_icmpgt, if_icmple, if_acmpeq, if_acmpne, goto_, jsr, ret, tableswitch, lookupswitch, ireturn, lreturn,
  freturn, dreturn, areturn, return_, getstatic, putstatic, getfield, putfield, invokevirtual, invokespecial,
  invokestatic, invokeinterface, invokedynamic, new_, newarray, anewarray, arraylength, athrow, checkcast, instanceof,
  monitorenter, monitorexit, wide, multianewarray, ifnull, ifnonnull, goto_w, jsr_w,
};
// clang-format on

/// One instruction in its general form: iload_0 and `wide iload` are iload, every int constant is sipush, ldc_w and
/// ldc2_w are ldc, goto_w is goto_ and jsr_w is jsr. The other constants (lconst_0 and so on) stay as they are.
struct Decoded {
  Bytecode code;
  uint32_t next;    ///< The bci of the following instruction.
  int32_t operand;  ///< A local, a constant's index, a value, an array type, or the bci of a target or default case.
  int32_t second;   ///< iinc's increment, multianewarray's dimensions, or invokeinterface's count.
};

/// `bytecode` must hold a whole instruction at `bci`.
Decoded decode(Bytes bytecode, uint32_t bci);

/// The length of the instruction at `bci`, or 0 if it is no instruction or does not end within `bytecode`.
uint32_t instruction_length(Bytes bytecode, uint32_t bci);

/// The position of a switch's operands, which are aligned to four bytes.
constexpr uint32_t switch_operands(uint32_t bci) { return (bci + 4) & ~3U; }

struct SwitchCase {
  int32_t key;
  uint32_t target;
};

/// The cases of the tableswitch or lookupswitch at `bci`, by rising key.
std::vector<SwitchCase> switch_cases(Bytes bytecode, uint32_t bci);

constexpr bool is_conditional_branch(Bytecode code) {
  return (code >= Bytecode::ifeq && code <= Bytecode::if_acmpne) || code == Bytecode::ifnull ||
         code == Bytecode::ifnonnull;
}
constexpr bool is_switch(Bytecode code) { return code == Bytecode::tableswitch || code == Bytecode::lookupswitch; }
constexpr bool is_return(Bytecode code) { return code >= Bytecode::ireturn && code <= Bytecode::return_; }
constexpr bool is_local_store(Bytecode code) { return code >= Bytecode::istore && code <= Bytecode::astore; }
constexpr bool is_array_load(Bytecode code) { return code >= Bytecode::iaload && code <= Bytecode::saload; }
constexpr bool is_array_store(Bytecode code) { return code >= Bytecode::iastore && code <= Bytecode::sastore; }
constexpr bool is_field_access(Bytecode code) { return code >= Bytecode::getstatic && code <= Bytecode::putfield; }
constexpr bool is_invoke(Bytecode code) { return code >= Bytecode::invokevirtual && code <= Bytecode::invokedynamic; }
/// Whether the instruction calls a method on an object.
constexpr bool has_receiver(Bytecode code) {
  return code == Bytecode::invokevirtual || code == Bytecode::invokespecial || code == Bytecode::invokeinterface;
}
/// Whether control can pass straight to the next instruction.
constexpr bool falls_through(Bytecode code) {
  return (code < Bytecode::goto_ || code > Bytecode::return_) && code != Bytecode::athrow;
}

/// Calls `use` with each bci that the instruction at `bci` may jump to. Those of a ret are not known.
template <class Use>
void for_each_target(Bytes bytecode, uint32_t bci, const Decoded& instruction, Use use) {
  Bytecode code = instruction.code;
  if (is_conditional_branch(code) || is_switch(code) || code == Bytecode::goto_ || code == Bytecode::jsr) {
    use(static_cast<uint32_t>(instruction.operand));
  }
  if (is_switch(code)) {
    for (SwitchCase branch : switch_cases(bytecode, bci)) use(branch.target);
  }
}

}  // namespace vm
