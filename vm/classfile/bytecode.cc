#include "vm/classfile/bytecode.h"

#include <array>

namespace vm {
namespace {

using enum Bytecode;

/// How an instruction's operands are laid out.
enum class Layout : uint8_t {
  illegal,
  implied,
  byte,
  signed_byte,
  index,
  signed_short,
  increment,
  branch,
  wide_branch,
  index_and_byte,
  cases,
  widened,
};

struct Form {
  Bytecode general = nop;
  Layout layout = Layout::illegal;
  uint8_t length = 0;  ///< 0 where the operands decide it.
  int8_t implied_operand = 0;
};

constexpr std::array<Form, 256> kForms = [] {
  std::array<Form, 256> forms{};
  auto set = [&](Bytecode first, Bytecode last, Layout layout, uint8_t length) {
    for (auto code = static_cast<size_t>(first); code <= static_cast<size_t>(last); ++code) {
      forms[code] = {static_cast<Bytecode>(code), layout, length};
    }
  };
  auto form = [&](Bytecode code, int offset = 0) -> Form& { return forms[static_cast<int>(code) + offset]; };
  set(nop, jsr_w, Layout::implied, 1);
  set(sipush, sipush, Layout::signed_short, 3);
  set(ldc, ldc, Layout::byte, 2);
  set(iload, aload, Layout::byte, 2);
  set(istore, astore, Layout::byte, 2);
  set(iinc, iinc, Layout::increment, 3);
  set(ifeq, jsr, Layout::branch, 3);
  set(ret, ret, Layout::byte, 2);
  set(tableswitch, lookupswitch, Layout::cases, 0);
  set(getstatic, instanceof, Layout::index, 3);
  set(invokeinterface, invokedynamic, Layout::index_and_byte, 5);
  set(newarray, newarray, Layout::byte, 2);
  set(arraylength, athrow, Layout::implied, 1);
  set(wide, wide, Layout::widened, 0);
  set(multianewarray, multianewarray, Layout::index_and_byte, 4);
  set(ifnull, ifnonnull, Layout::branch, 3);
  form(bipush) = {sipush, Layout::signed_byte, 2};
  form(ldc_w) = form(ldc2_w) = {ldc, Layout::index, 3};
  form(goto_w) = {goto_, Layout::wide_branch, 5};
  form(jsr_w) = {jsr, Layout::wide_branch, 5};
  for (int8_t value = -1; value <= 5; ++value) form(iconst_0, value) = {sipush, Layout::implied, 1, value};
  for (int type = 0; type < 5; ++type) {
    for (int8_t local = 0; local < 4; ++local) {
      form(iload_0, 4 * type + local) = {form(iload, type).general, Layout::implied, 1, local};
      form(istore_0, 4 * type + local) = {form(istore, type).general, Layout::implied, 1, local};
    }
  }
  return forms;
}();

int32_t read_s8(const uint8_t* at) { return static_cast<int8_t>(*at); }
int32_t read_s16(const uint8_t* at) { return static_cast<int16_t>(read_u16(at)); }
int32_t read_s32(const uint8_t* at) { return static_cast<int32_t>(read_u32(at)); }

/// The bci that the four-byte offset at `at` leads to. It wraps around, since unverified code may hold any offset.
int32_t wide_target(uint32_t bci, const uint8_t* at) { return static_cast<int32_t>(bci + read_u32(at)); }

uint64_t switch_length(Bytes bytecode, uint32_t bci) {
  bool is_table = Bytecode{bytecode[bci]} == tableswitch;
  uint64_t cases = switch_operands(bci) + (is_table ? 12 : 8);
  if (cases > bytecode.size()) return 0;
  const uint8_t* at = &bytecode[switch_operands(bci)];
  int64_t count = is_table ? int64_t{read_s32(at + 8)} - read_s32(at + 4) + 1 : read_s32(at + 4);
  return count < (is_table ? 1 : 0) ? 0 : cases + count * (is_table ? 4 : 8) - bci;
}

uint32_t widened_length(Bytes bytecode, uint32_t bci) {
  if (bci + 1 == bytecode.size()) return 0;
  Bytecode code{bytecode[bci + 1]};
  if (code == iinc) return 6;
  return (code >= iload && code <= aload) || (code >= istore && code <= astore) || code == ret ? 4 : 0;
}

}  // namespace

uint32_t instruction_length(Bytes bytecode, uint32_t bci) {
  const Form& form = kForms[bytecode[bci]];
  uint64_t length = form.length;
  if (form.layout == Layout::widened) length = widened_length(bytecode, bci);
  if (is_switch(form.general)) length = switch_length(bytecode, bci);
  return bci + length <= bytecode.size() ? static_cast<uint32_t>(length) : 0;
}

Decoded decode(Bytes bytecode, uint32_t bci) {
  const uint8_t* at = bytecode.data() + bci + 1;
  const Form& form = kForms[bytecode[bci]];
  Bytecode code = form.general;
  uint32_t next = bci + form.length;
  switch (form.layout) {
    case Layout::byte:
      return {code, next, *at, 0};
    case Layout::signed_byte:
      return {code, next, read_s8(at), 0};
    case Layout::index:
      return {code, next, read_u16(at), 0};
    case Layout::signed_short:
      return {code, next, read_s16(at), 0};
    case Layout::increment:
      return {code, next, *at, read_s8(at + 1)};
    case Layout::branch:
      return {code, next, static_cast<int32_t>(bci) + read_s16(at), 0};
    case Layout::wide_branch:
      return {code, next, wide_target(bci, at), 0};
    case Layout::index_and_byte:
      return {code, next, read_u16(at), at[2]};
    case Layout::cases:
      return {code, bci + instruction_length(bytecode, bci), wide_target(bci, &bytecode[switch_operands(bci)]), 0};
    case Layout::widened:
      return {Bytecode{*at}, bci + widened_length(bytecode, bci), read_u16(at + 1),
              Bytecode{*at} == iinc ? read_s16(at + 3) : 0};
    default:
      return {code, next, form.implied_operand, 0};
  }
}

std::vector<SwitchCase> switch_cases(Bytes bytecode, uint32_t bci) {
  const uint8_t* at = &bytecode[switch_operands(bci)];
  const uint8_t* end = bytecode.data() + bci + instruction_length(bytecode, bci);
  std::vector<SwitchCase> cases;
  auto add = [&](uint32_t key, const uint8_t* offset) {
    cases.push_back({static_cast<int32_t>(key), bci + read_u32(offset)});
  };
  if (Bytecode{bytecode[bci]} == tableswitch) {
    uint32_t key = read_u32(at + 4);
    for (at += 12; at < end; at += 4) add(key++, at);
  } else {
    for (at += 8; at < end; at += 8) add(read_u32(at), at + 4);
  }
  return cases;
}

}  // namespace vm
