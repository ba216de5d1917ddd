#include "vm/classfile/verify/type_state.h"

#include <algorithm>

namespace vm::verify {

void TypeState::enter(Type receiver, const Signature& signature) {
  locals_.clear();
  stack_.clear();
  if (receiver != Type::top) store(0, receiver);
  for (Type parameter : signature.parameters) store(static_cast<uint32_t>(locals_.size()), parameter);
  this_is_uninitialized = receiver == Type::uninitialized_this;
}

/// Rejects unless the `slots` beneath the top `above` are one value or two, and no half of one.
void TypeState::require_whole_values(size_t above, int slots) const {
  for (size_t end = above + slots; above < end;) {
    code_.require(above < stack_.size(), "Operand stack underflow");
    Type type = stack_[stack_.size() - 1 - above];
    above += is_second_half(type) ? 2 : 1;
    if (type == Type::top || takes_two_slots(type) || above > end) reject_type(type, "category1 type", kBadOperand);
  }
}

void TypeState::discard(int slots) {
  require_whole_values(0, slots);
  stack_.resize(stack_.size() - slots);
}

void TypeState::shuffle(Shuffle shuffle) {
  require_whole_values(0, shuffle.top);
  require_whole_values(shuffle.top, shuffle.under);
  apply(shuffle, stack_);
  code_.require(stack_.size() <= code_.body().max_stack, "Operand stack overflow");
}

Type TypeState::local_type(uint32_t local) const {
  if (local < locals_.size()) return locals_[local];
  code_.require(local < code_.body().max_locals, "Local variable table overflow");
  return Type::top;
}

Type TypeState::load(uint32_t local, Type expected) const {
  code_.require(!takes_two_slots(expected) || local + 1 < locals_.size(), "get long/double overflows locals");
  return expect(local_type(local), expected, kBadLocal);
}

void TypeState::store(uint32_t local, Type type) {
  uint32_t last = takes_two_slots(type) ? local + 1 : local;
  code_.require(last < code_.body().max_locals, "Local variable table overflow");
  if (last >= locals_.size()) locals_.resize(last + 1, Type::top);
  if (locals_[local] == type) return;
  // Writing over half of a long or double spoils the other half.
  if (is_second_half(locals_[local])) locals_[local - 1] = Type::top;
  if (takes_two_slots(locals_[last])) locals_[last + 1] = Type::top;
  locals_[local] = type;
  if (last != local) locals_[last] = second_half(type);
  locals_changed = true;
}

void TypeState::initialize(Type uninitialized, Type initialized) {
  std::replace(locals_.begin(), locals_.end(), uninitialized, initialized);
  std::replace(stack_.begin(), stack_.end(), uninitialized, initialized);
  locals_changed = true;
}

void TypeState::match(const StackMaps::Frame& frame, std::span<const Type> stack, const char* message) const {
  auto text = [&] { return fmt::format(fmt::runtime(message), frame.bci); };
  auto match_slots = [&](std::span<const Type> actual, StackMaps::Slots declared) {
    maps_.for_each(declared, [&](uint32_t slot, Type expected) {
      Type type = slot < actual.size() ? actual[slot] : Type::top;
      if (!types_.is_assignable(type, expected)) reject_type(type, types_.describe(expected), text());
    });
  };
  if (stack.size() != frame.stack.count) code_.reject(text(), "Current frame's stack size doesn't match stackmap.");
  match_slots(locals_, frame.locals);
  match_slots(stack, frame.stack);
  if (this_is_uninitialized && !maps_.has_uninitialized_this(frame)) {
    code_.reject(text(), "Current frame's flags are not assignable to stack map frame's.");
  }
}

void TypeState::match_handler(const StackMaps::Frame& frame, Type exception) const {
  match(frame, {&exception, 1}, "Stack map does not match the one at exception handler {}");
}

void TypeState::adopt(const StackMaps::Frame& frame) {
  locals_.resize(frame.locals.count);
  stack_.resize(frame.stack.count);
  maps_.for_each(frame.locals, [&](uint32_t slot, Type type) { locals_[slot] = type; });
  maps_.for_each(frame.stack, [&](uint32_t slot, Type type) { stack_[slot] = type; });
  this_is_uninitialized = maps_.has_uninitialized_this(frame);
  locals_changed = true;
}

void TypeState::reject_type(Type actual, std::string_view expected, std::string_view message) const {
  code_.reject(message, fmt::format("Type {} is not assignable to {}", types_.describe(actual), expected));
}

}  // namespace vm::verify
