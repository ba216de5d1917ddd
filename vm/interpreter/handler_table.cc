#include "vm/interpreter/handlers.h"

// Instantiates a handler for every opcode, and one for every pair of the commonest opcodes.

namespace vm {
namespace {

using enum Op;
using enum Type;

constexpr bool is_valid(Opcode opcode) {
  auto type_in = [&](Type first, Type last) { return opcode.type >= first && opcode.type <= last; };
  bool plain = opcode.form == Form::plain;
  bool plain_or_other = opcode.form != Form::many_arguments;
  bool integer = type_in(i32, i64) && plain_or_other;
  if (opcode.is(add, remainder) || opcode.is(compare, compare_nan_greater)) {
    return integer || (type_in(f32, f64) && plain);
  }
  if (opcode.is(bit_and, unsigned_shift_right) || opcode.is_branch()) return integer;
  if (opcode.is(to_i8, to_i16)) return opcode.type == i32 && plain;
  if (opcode.is(negate, to_f64)) return type_in(i32, f64) && plain;
  if (opcode.is(get_field, store_element) || opcode.op == new_array) {
    bool stored = type_in(i8, i64) || opcode.type == ref || opcode == Opcode{get_field, referent};
    return stored && (opcode.op == put_field ? plain_or_other : plain);
  }
  return opcode.type == none && (plain || opcode.is_call() || opcode.op == Op::link);
}

constexpr Opcode opcode_at(size_t index) {
  return {static_cast<Op>(index / Opcode::kForms / Opcode::kTypes),
          static_cast<Type>(index / Opcode::kForms % Opcode::kTypes), static_cast<Form>(index % Opcode::kForms)};
}

constexpr auto kOpcodes = [] {
  constexpr size_t kValid = [] {
    size_t count = 0;
    for (size_t index = 0; index < Opcode::kCount; ++index) count += is_valid(opcode_at(index)) ? 1 : 0;
    return count;
  }();
  std::array<Opcode, kValid> opcodes{};
  for (size_t index = 0, count = 0; index < Opcode::kCount; ++index) {
    if (is_valid(opcode_at(index))) opcodes[count++] = opcode_at(index);
  }
  return opcodes;
}();

constexpr Form kImmediate = Form::immediate;
constexpr Form kFour = Form::four_arguments;

/// Any of these may end a pair, and those before `jump` may begin one.
// clang-format off
constexpr auto kCommon = std::to_array<Opcode>({
    {move}, {constant}, {load_root}, {add, i32}, {add, i32, kImmediate}, {subtract, i32}, {bit_and, i32},
    {bit_and, i32, kImmediate},
    {if_equal, i32}, {if_not_equal, i32}, {if_less, i32}, {if_greater_equal, i32}, {if_greater, i32},
    {if_less_equal, i32}, {if_equal, i32, kImmediate}, {if_not_equal, i32, kImmediate}, {if_less, i32, kImmediate},
    {if_greater_equal, i32, kImmediate}, {if_greater, i32, kImmediate}, {if_less_equal, i32, kImmediate}, {guard},
    {get_field, i8}, {get_field, i32}, {get_field, i64}, {get_field, ref}, {put_field, i32}, {put_field, ref},
    {load_element, i8}, {load_element, u16}, {load_element, i32}, {load_element, ref}, {array_length}, {null_check},
    {check_cast}, {instance_of}, {new_instance}, {poll},
    {jump}, {return_value}, {call_static}, {call_special}, {call_virtual}, {call_static, none, kFour},
    {call_special, none, kFour}, {call_virtual, none, kFour},
});
// clang-format on
constexpr size_t kFirsts = std::ranges::find(kCommon, Opcode{jump}) - kCommon.begin();

/// Handlers that store no reference are shared by all barriers.
template <Opcode opcode, class Barrier, Handler next = handlers::dispatch>
constexpr HandlerFunction* kHandler =
    handlers::execute<opcode,
                      std::conditional_t<opcode.type == ref && (opcode.op == put_field || opcode.op == store_element),
                                         Barrier, gc::NoBarrier>,
                      next>;

template <class Barrier, size_t... index>
constexpr std::array<Handler, sizeof...(index)> singles_for(std::index_sequence<index...> /*indexes*/) {
  return {kHandler<kOpcodes[index], Barrier>...};
}

template <class Barrier, size_t... index>
constexpr std::array<Handler, sizeof...(index)> pairs_for(std::index_sequence<index...> /*indexes*/) {
  return {kHandler<kCommon[index / kCommon.size()], Barrier, kHandler<kCommon[index % kCommon.size()], Barrier>>...};
}

template <size_t count>
constexpr auto ranks_in(const std::array<Opcode, count>& opcodes) {
  static_assert(count < UINT8_MAX);
  std::array<uint8_t, Opcode::kCount> ranks{};
  ranks.fill(UINT8_MAX);
  for (size_t rank = 0; rank < count; ++rank) ranks[opcodes[rank].index()] = rank;
  return ranks;
}

constexpr auto kRank = ranks_in(kOpcodes);
constexpr auto kCommonRank = ranks_in(kCommon);

const Handler* singles;
const Handler* pairs;

}  // namespace

void select_handlers(gc::BarrierKind barrier) {
  gc::with_barrier(barrier, []<class Barrier>(Barrier) {
    static constexpr auto kSingles = singles_for<Barrier>(std::make_index_sequence<kOpcodes.size()>());
    static constexpr auto kPairs = pairs_for<Barrier>(std::make_index_sequence<kFirsts * kCommon.size()>());
    singles = kSingles.data();
    pairs = kPairs.data();
  });
  handlers::boolean_array_type = primitive_class('Z').array_class().type_id;
  handlers::object_array_type = primitive_class('Z').array_class().super->array_class().type_id;
}

Handler handler_of(Opcode opcode) { return singles[kRank[opcode.index()]]; }

Handler handler_of(Opcode first, Opcode second) {
  size_t row = kCommonRank[first.index()];
  size_t column = kCommonRank[second.index()];
  return row < kFirsts && column < kCommon.size() ? pairs[row * kCommon.size() + column] : handler_of(first);
}

}  // namespace vm
