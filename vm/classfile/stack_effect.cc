#include "vm/classfile/stack_effect.h"

#include <array>

#include "vm/classfile/descriptor.h"

namespace vm {
namespace {

using enum Bytecode;

/// Instructions in the order of their codes, from `first`. Each is written as what it pops, a colon and what it pushes.
struct Run {
  Bytecode first;
  std::string_view effects;
};

constexpr auto kRuns = std::to_array<Run>({
    {aconst_null, ":L"},
    {lconst_0, ":J :J :F :F :F :D :D"},
    {sipush, ":I"},
    {iload, ":I :J :F :D :L"},
    {iaload, "LI:I LI:J LI:F LI:D LI:L LI:I LI:I LI:I"},
    {istore, "I:V J:V F:V D:V L:V"},
    {iastore, "LII:V LIJ:V LIF:V LID:V LIL:V LII:V LII:V LII:V"},
    {pop, "I:V J:V"},
    {iadd, "II:I JJ:J FF:F DD:D"},
    {isub, "II:I JJ:J FF:F DD:D"},
    {imul, "II:I JJ:J FF:F DD:D"},
    {idiv, "II:I JJ:J FF:F DD:D"},
    {irem, "II:I JJ:J FF:F DD:D"},
    {ineg, "I:I J:J F:F D:D"},
    {ishl, "II:I JI:J II:I JI:J II:I JI:J"},
    {iand, "II:I JJ:J II:I JJ:J II:I JJ:J"},
    {i2l, "I:J I:F I:D J:I J:F J:D F:I F:J F:D D:I D:J D:F I:I I:I I:I"},
    {lcmp, "JJ:I FF:I FF:I DD:I DD:I"},
    {ifeq, "I:V I:V I:V I:V I:V I:V"},
    {if_icmpeq, "II:V II:V II:V II:V II:V II:V LL:V LL:V"},
    {jsr, ":L"},
    {tableswitch, "I:V I:V"},
    {ireturn, "I:V J:V F:V D:V L:V"},
    {new_, ":L I:L I:L L:I L:V L:L L:I L:V L:V"},
    {ifnull, "L:V L:V"},
});

constexpr std::array<Operands, 256> kOperands = [] {
  std::array<Operands, 256> operands{};
  for (auto [first, effects] : kRuns) {
    auto code = static_cast<size_t>(first);
    for (size_t start = 0; start < effects.size();) {
      size_t colon = effects.find(':', start);
      operands[code++] = {effects.substr(start, colon - start), effects[colon + 1]};
      start = colon + 3;
    }
  }
  return operands;
}();

}  // namespace

Operands fixed_operands(Bytecode code) { return kOperands[static_cast<size_t>(code)]; }

StackEffect stack_effect(const ClassFile& file, const Decoded& instruction) {
  Bytecode code = instruction.code;
  auto index = static_cast<uint16_t>(instruction.operand);
  if (code == ldc) return {0, slot_count(loaded_type(file, index).front())};
  if (is_shuffle(code)) {
    auto [top, under, copies] = shuffle_of(code);
    return {top + under, top + under + (copies ? top : 0)};
  }
  if (code == multianewarray) return {instruction.second, 1};
  if (is_invoke(code)) {
    std::string_view descriptor = file.member_ref(index).descriptor;
    return {parameter_slots(descriptor) + (has_receiver(code) ? 1 : 0),
            slot_count(result_descriptor(descriptor).front())};
  }
  if (is_field_access(code)) {
    int object = code == getfield || code == putfield ? 1 : 0;
    int value = slot_count(file.member_ref(index).descriptor.front());
    return code == getfield || code == getstatic ? StackEffect{object, value} : StackEffect{object + value, 0};
  }
  Operands operands = fixed_operands(code);
  StackEffect effect{0, slot_count(operands.pushed)};
  for (char type : operands.popped) effect.popped += slot_count(type);
  return effect;
}

std::string_view loaded_type(const ClassFile& file, uint16_t index) {
  switch (file.tag(index)) {
    case Tag::integer:
      return "I";
    case Tag::float32:
      return "F";
    case Tag::long64:
      return "J";
    case Tag::double64:
      return "D";
    case Tag::class_name:
      return "Ljava/lang/Class;";
    case Tag::string:
      return "Ljava/lang/String;";
    case Tag::method_handle:
      return "Ljava/lang/invoke/MethodHandle;";
    case Tag::method_type:
      return "Ljava/lang/invoke/MethodType;";
    case Tag::dynamic:
      return file.member_ref(index).descriptor;
    default:
      return {};
  }
}

}  // namespace vm
