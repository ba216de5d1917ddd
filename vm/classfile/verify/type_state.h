#pragma once

#include "vm/classfile/stack_effect.h"
#include "vm/classfile/verify/stack_maps.h"

namespace vm::verify {

/// The types of the locals and the operand stack at one instruction. An operation that they do not allow is rejected.
class TypeState {
 public:
  TypeState(const MethodCode& code, Types& types, const StackMaps& maps) : code_(code), types_(types), maps_(maps) {}

  /// Starts the method that is open. `receiver` is top for a static one.
  void enter(Type receiver, const Signature& signature);
  std::span<const Type> locals() const { return locals_; }

  /// Pushes a whole value, of one slot or two.
  void push(Type type) {
    code_.require(stack_.size() + (takes_two_slots(type) ? 2 : 1) <= code_.body().max_stack, "Operand stack overflow");
    stack_.push_back(type);
    if (takes_two_slots(type)) stack_.push_back(second_half(type));
  }
  /// Pops a whole value that is assignable to `expected`, and returns its type.
  Type pop(Type expected) {
    if (!takes_two_slots(expected)) return expect(pop_slot(), expected, kBadOperand);
    Type half = pop_slot();
    pop_slot();
    expect(half, second_half(expected), kBadOperand);
    return expected;
  }
  /// The object may be uninitialized.
  Type pop_reference() { return expect_reference(pop_slot(), kBadOperand); }
  Type pop_slot() {
    code_.require(!stack_.empty(), "Operand stack underflow");
    Type type = stack_.back();
    stack_.pop_back();
    return type;
  }
  void discard(int slots);
  void shuffle(Shuffle shuffle);

  Type load(uint32_t local, Type expected) const;
  Type load_reference(uint32_t local) const { return expect_reference(local_type(local), kBadLocal); }
  void store(uint32_t local, Type type);
  /// Gives every copy of an object whose constructor has been called its class.
  void initialize(Type uninitialized, Type initialized);

  /// Returns `actual` if it is assignable to `expected`.
  Type expect(Type actual, Type expected, const char* message) const {
    if (!types_.is_assignable(actual, expected)) reject_type(actual, types_.describe(expected), message);
    return actual;
  }

  /// `message` is given the frame's bci.
  void match(const StackMaps::Frame& frame, const char* message) const { match(frame, stack_, message); }
  /// Like match(), as if the stack held only an exception.
  void match_handler(const StackMaps::Frame& frame, Type exception) const;
  void adopt(const StackMaps::Frame& frame);

  /// Whether a constructor has yet to call super() or this().
  bool this_is_uninitialized = false;
  /// Set by every change to the locals, for the user to clear.
  bool locals_changed = false;

 private:
  static constexpr const char* kBadOperand = "Bad type on operand stack";
  static constexpr const char* kBadLocal = "Bad local variable type";

  Type expect_reference(Type actual, const char* message) const {
    if (!is_reference(actual)) reject_type(actual, "reference type", message);
    return actual;
  }
  [[noreturn]] void reject_type(Type actual, std::string_view expected, std::string_view message) const;
  Type local_type(uint32_t local) const;
  void require_whole_values(size_t above, int slots) const;
  void match(const StackMaps::Frame& frame, std::span<const Type> stack, const char* message) const;

  const MethodCode& code_;
  Types& types_;
  const StackMaps& maps_;
  std::vector<Type> locals_;  ///< Those past the end are top.
  std::vector<Type> stack_;
};

}  // namespace vm::verify
