#include "vm/classfile/verifier.h"

#include <algorithm>
#include <array>

#include "vm/classfile/descriptor.h"
#include "vm/classfile/verify/type_state.h"

namespace vm {
namespace verify {
namespace {

using enum Bytecode;

/// The type checker of JVMS 4.10.1. It passes once over each method, in the order of the code: every place that control
/// can jump to declares its types in a stack map frame, so nothing has to be inferred.
class TypeChecker {
 public:
  TypeChecker(const ClassFile& file, ClassHierarchy& hierarchy)
      : file_(file), types_(file, hierarchy), code_(file), maps_(file, code_, types_), state_(code_, types_, maps_) {}

  void check_method(const MemberInfo& method) {
    code_.open(method);
    enter(method);
    check_catch_types();
    maps_.read(state_.locals());
    bool flows_in = true;
    for (code_.bci = 0; code_.bci < code_.length();) {
      if (const StackMaps::Frame* frame = maps_.at(code_.bci)) {
        if (flows_in) state_.match(*frame, "Instruction type does not match stack map");
        state_.adopt(*frame);
      } else {
        code_.require(flows_in, "Expecting a stack map frame");
      }
      if (state_.locals_changed || code_.starts_handler_range(code_.bci)) check_handlers();
      Decoded instruction = decode(code_.body().bytecode, code_.bci);
      check_instruction(instruction);
      flows_in = falls_through(instruction.code);
      code_.bci = instruction.next;
    }
    code_.require(!flows_in, "Control flow falls through code end");
  }

 private:
  /// A field, method or call site that an instruction names.
  struct Member {
    Type holder;
    NameAndType name_and_type;
    const Signature& signature;
  };

  void enter(const MemberInfo& method) {
    const Signature& signature = types_.signature(method.descriptor_index);
    result_ = signature.result;
    is_constructor_ = file_.utf8(method.name_index) == "<init>";
    Type receiver =
        is_constructor_ && types_.current_class() != Type::object ? Type::uninitialized_this : types_.current_class();
    state_.enter((method.access & kStatic) != 0 ? Type::top : receiver, signature);
  }

  /// A byte of the current instruction.
  uint8_t byte(uint32_t offset) const { return code_.body().bytecode[code_.bci + offset]; }
  Type superclass() { return file_.super_class == 0 ? Type::top : types_.of_class_constant(file_.super_class); }

  Type caught_by(const ExceptionHandler& entry) {
    return entry.catch_type == 0 ? Type::throwable : types_.of_class_constant(entry.catch_type);
  }

  void check_catch_types() {
    for (const ExceptionHandler& entry : code_.body().handlers) {
      code_.bci = entry.handler;
      code_.require(types_.is_assignable(caught_by(entry), Type::throwable),
                    "Catch type is not a subclass of Throwable in exception handler {}", entry.handler);
    }
  }

  const StackMaps::Frame& frame_at(uint32_t target) const {
    const StackMaps::Frame* frame = maps_.at(target);
    code_.require(frame != nullptr, "Expecting a stackmap frame at branch target {}", static_cast<int32_t>(target));
    return *frame;
  }

  void check_handlers() {
    for (const ExceptionHandler& entry : code_.body().handlers) {
      if (entry.start <= code_.bci && code_.bci < entry.end)
        state_.match_handler(frame_at(entry.handler), caught_by(entry));
    }
    state_.locals_changed = false;
  }

  void check_instruction(const Decoded& instruction) {
    auto operand = static_cast<uint16_t>(instruction.operand);
    switch (Bytecode code = instruction.code) {
      case aconst_null:
        return state_.push(Type::null);
      case ldc:
        return check_ldc(operand);
      case iload:
      case lload:
      case fload:
      case dload:
        return state_.push(state_.load(operand, primitive(fixed_operands(code).pushed)));
      case aload:
        return state_.push(state_.load_reference(operand));
      case istore:
      case lstore:
      case fstore:
      case dstore:
      case astore:
        return state_.store(operand, pop_basic(fixed_operands(code).popped.front()));
      case iinc:
        state_.load(operand, Type::integer);
        return;
      case iaload:
      case laload:
      case faload:
      case daload:
      case aaload:
      case baload:
      case caload:
      case saload:
        return check_array_load(code);
      case iastore:
      case lastore:
      case fastore:
      case dastore:
      case aastore:
      case bastore:
      case castore:
      case sastore:
        return check_array_store(code);
      case pop:
        return state_.discard(1);
      case pop2:
        return state_.discard(2);
      case dup:
      case dup_x1:
      case dup_x2:
      case dup2:
      case dup2_x1:
      case dup2_x2:
      case swap:
        return state_.shuffle(shuffle_of(code));
      case jsr:
      case ret:
        code_.reject(fmt::format("Bad instruction: {:02x}", byte(0)));
      case tableswitch:
      case lookupswitch:
        check_switch(code);
        return check_plain(instruction);
      case ireturn:
      case lreturn:
      case freturn:
      case dreturn:
      case areturn:
      case return_:
        return check_return(code);
      case getstatic:
      case putstatic:
      case getfield:
      case putfield:
        return check_field_access(code, operand);
      case invokevirtual:
      case invokespecial:
      case invokestatic:
      case invokeinterface:
      case invokedynamic:
        return check_invoke(code, operand);
      case new_:
        code_.require(!types_.is_array(class_operand(operand)), "Illegal new instruction");
        return state_.push(uninitialized(code_.bci));
      case newarray:
        return check_newarray(operand);
      case anewarray:
        return check_anewarray(class_operand(operand));
      case multianewarray:
        return check_multianewarray(class_operand(operand), instruction.second);
      case arraylength:
        return check_arraylength();
      case athrow:
        state_.pop(Type::throwable);
        return;
      case checkcast:
      case instanceof:
        return check_type_test(code, class_operand(operand));
      default:
        return check_plain(instruction);
    }
  }

  Type pop_basic(char type) { return type == 'L' ? state_.pop_reference() : state_.pop(primitive(type)); }

  /// An instruction whose code alone gives the types of its operands: arithmetic, constants, branches and monitors.
  void check_plain(const Decoded& instruction) {
    Operands operands = fixed_operands(instruction.code);
    std::for_each(operands.popped.rbegin(), operands.popped.rend(), [&](char type) { pop_basic(type); });
    if (operands.pushed != 'V') state_.push(primitive(operands.pushed));
    for_each_target(code_.body().bytecode, code_.bci, instruction, [&](uint32_t target) {
      state_.match(frame_at(target), "Inconsistent stackmap frames at branch target {}");
    });
  }

  void check_switch(Bytecode code) const {
    for (uint32_t at = code_.bci + 1; file_.major_version < kJava7 && at < switch_operands(code_.bci); ++at) {
      code_.require(code_.body().bytecode[at] == 0, "Nonzero padding byte in lookupswitch or tableswitch");
    }
    if (code == tableswitch) return;
    std::vector<SwitchCase> cases = switch_cases(code_.body().bytecode, code_.bci);
    auto out_of_order = [](SwitchCase left, SwitchCase right) { return left.key >= right.key; };
    code_.require(std::adjacent_find(cases.begin(), cases.end(), out_of_order) == cases.end(),
                  "Bad lookupswitch instruction");
  }

  void check_return(Bytecode code) {
    if (code == return_) {
      code_.require(result_ == Type::top, "Method expects a return value");
      code_.require(!is_constructor_ || !state_.this_is_uninitialized,
                    "Constructor must call super() or this() before return");
      return;
    }
    Type value = pop_basic(fixed_operands(code).popped.front());
    code_.require(result_ != Type::top, "Method does not expect a return value");
    state_.expect(value, result_, "Bad return type");
  }

  void require_constant(uint16_t index, bool is_right_kind) const {
    if (is_right_kind) return;
    bool exists = index > 0 && index < file_.constant_count();
    code_.reject(fmt::format("Illegal {} {} in class {}",
                             exists ? "type at constant pool entry" : "constant pool index", index,
                             dotted(file_.text(file_.this_class))));
  }

  Type class_operand(uint16_t index) {
    require_constant(index, file_.tag(index) == Tag::class_name);
    return types_.of_class_constant(index);
  }

  Member member_operand(uint16_t index) {
    const uint8_t* constant = file_.constant(index);
    uint16_t name_and_type = read_u16(constant + 2);
    return {file_.tag(index) == Tag::invoke_dynamic ? Type::top : types_.of_class_constant(read_u16(constant)),
            file_.name_and_type(name_and_type), types_.signature(read_u16(file_.constant(name_and_type) + 2))};
  }

  void check_ldc(uint16_t index) {
    std::string_view type = loaded_type(file_, index);
    require_constant(index, !type.empty() && is_wide(type.front()) == (Bytecode{byte(0)} == ldc2_w));
    state_.push(types_.of_descriptor(type));
  }

  void check_type_test(Bytecode code, Type tested) {
    state_.pop(Type::object);
    state_.push(code == checkcast ? tested : Type::integer);
  }

  /// Pops the index and the array of an array load or store. `kind` counts from that of ints.
  Type pop_indexed_array(int kind, const char* action) {
    static constexpr std::array<std::string_view, 8> kElements = {"I", "J", "F", "D", "L[", "BZ", "C", "S"};
    state_.pop(Type::integer);
    Type array = state_.pop_reference();
    code_.require(array == Type::null ||
                      (types_.is_array(array) && kElements[kind].find(types_.name(array)[1]) != std::string_view::npos),
                  "Bad type on operand stack in {}a{}", "ilfdabcs"[kind], action);
    return array;
  }

  void check_array_load(Bytecode code) {
    Type array = pop_indexed_array(static_cast<int>(code) - static_cast<int>(iaload), "load");
    if (code != aaload) return state_.push(primitive(fixed_operands(code).pushed));
    state_.push(array == Type::null ? Type::null : types_.component(array));
  }

  void check_array_store(Bytecode code) {
    state_.pop(code == aastore ? Type::object : primitive(fixed_operands(code).popped.back()));
    pop_indexed_array(static_cast<int>(code) - static_cast<int>(iastore), "store");
  }

  void check_arraylength() {
    Type array = state_.pop_reference();
    code_.require(array == Type::null || types_.is_array(array), "Bad type on operand stack in arraylength");
    state_.push(Type::integer);
  }

  void make_array(Type array, int lengths) {
    for (; lengths > 0; --lengths) state_.pop(Type::integer);
    state_.push(array);
  }

  void check_newarray(size_t element) {
    static constexpr std::array<std::string_view, 12> kArrays = {"",   "",   "",   "",   "[Z", "[C",
                                                                 "[F", "[D", "[B", "[S", "[I", "[J"};
    code_.require(element < kArrays.size() && !kArrays[element].empty(), "Illegal newarray instruction");
    make_array(types_.named(kArrays[element]), 1);
  }

  void check_anewarray(Type component) {
    code_.require(types_.dimensions(component) < kMaxDimensions,
                  "Illegal anewarray instruction, array has more than 255 dimensions");
    make_array(types_.array_of(component), 1);
  }

  void check_multianewarray(Type array, int lengths) {
    code_.require(types_.is_array(array), "Illegal constant pool index in multianewarray instruction");
    code_.require(lengths > 0 && static_cast<size_t>(lengths) <= types_.dimensions(array),
                  "Illegal dimension in multianewarray instruction: {}", lengths);
    make_array(array, lengths);
  }

  void check_protected(const Member& member, Type receiver, const char* what) {
    code_.require(types_.may_access(member.holder, member.name_and_type, receiver), "Bad access to protected {}", what);
  }

  void check_field_access(Bytecode code, uint16_t index) {
    require_constant(index, file_.tag(index) == Tag::field_ref);
    Member field = member_operand(index);
    if ((code == getfield || code == putfield) && types_.is_array(field.holder)) {
      code_.reject(fmt::format("Expecting reference to class in class {} at constant pool index {}",
                               dotted(file_.text(file_.this_class)), index));
    }
    if (code == getfield) check_protected(field, state_.pop(field.holder), "data in getfield");
    if (code == getfield || code == getstatic) return state_.push(field.signature.result);
    state_.pop(field.signature.result);
    if (code == putstatic) return;
    Type receiver = state_.pop_slot();
    // A constructor may set the fields of its own class before it calls super(), as those of inner classes do.
    if (receiver == Type::uninitialized_this && declares(field)) return;
    check_protected(field, state_.expect(receiver, field.holder, "Bad type on operand stack in putfield"),
                    "data in putfield");
  }

  bool declares(const Member& field) const {
    return field.holder == types_.current_class() &&
           std::any_of(file_.fields.begin(), file_.fields.end(), [&](const MemberInfo& own) {
             return file_.utf8(own.name_index) == field.name_and_type.name &&
                    file_.utf8(own.descriptor_index) == field.name_and_type.descriptor;
           });
  }

  bool is_invocable(Bytecode code, Tag tag) const {
    if (code == invokedynamic) return tag == Tag::invoke_dynamic;
    if (code == invokeinterface) return tag == Tag::interface_method_ref;
    return tag == Tag::method_ref ||
           (tag == Tag::interface_method_ref && code != invokevirtual && file_.major_version >= kJava8);
  }

  void check_invoke(Bytecode code, uint16_t index) {
    require_constant(index, is_invocable(code, file_.tag(index)));
    Member method = member_operand(index);
    if (code == invokeinterface) {
      code_.require(byte(3) == method.signature.parameter_slots + 1,
                    "Inconsistent args count operand in invokeinterface");
      code_.require(byte(4) == 0, "Fourth operand byte of invokeinterface must be zero");
    } else if (code == invokedynamic) {
      code_.require(byte(3) == 0 && byte(4) == 0, "Third and fourth operand bytes of invokedynamic must be zero");
    }
    bool constructs = code == invokespecial && method.name_and_type.name == "<init>";
    code_.require(constructs || method.name_and_type.name.front() != '<', "Illegal call to internal method");
    if (code == invokespecial && !constructs) check_special_holder(method.holder, file_.tag(index));
    std::span<const Type> parameters = method.signature.parameters;
    std::for_each(parameters.rbegin(), parameters.rend(), [&](Type parameter) { state_.pop(parameter); });
    if (constructs) return check_constructor_call(method);
    if (has_receiver(code)) {
      Type receiver = state_.pop(code == invokespecial ? types_.current_class() : method.holder);
      if (code == invokevirtual) check_protected(method, receiver, "data in invokevirtual");
    }
    if (method.signature.result != Type::top) state_.push(method.signature.result);
  }

  /// invokespecial reaches only the class itself, its superclasses and its direct interfaces.
  void check_special_holder(Type holder, Tag tag) {
    auto is_holder = [&](uint16_t index) { return types_.of_class_constant(index) == holder; };
    if (holder == types_.current_class() || holder == superclass() ||
        std::any_of(file_.interfaces.begin(), file_.interfaces.end(), is_holder))
      return;
    code_.require(types_.is_assignable(types_.current_class(), holder),
                  "Bad invokespecial instruction: current class isn't assignable to reference class.");
    code_.require(tag != Tag::interface_method_ref,
                  "Bad invokespecial instruction: interface method reference is in an indirect superinterface.");
  }

  void check_constructor_call(const Member& constructor) {
    Type object = state_.pop_reference();
    if (object == Type::uninitialized_this) {
      code_.require(constructor.holder == types_.current_class() || constructor.holder == superclass(),
                    "Bad <init> method call");
      state_.initialize(object, types_.current_class());
    } else {
      code_.require(object != Type::null && !is_named(object), "Bad operand type when invoking <init>");
      Decoded creation = decode(code_.body().bytecode, offset_from(Type::first_uninitialized, object));
      code_.require(class_operand(creation.operand) == constructor.holder, "Call to wrong <init> method");
      check_protected(constructor, constructor.holder, "<init> method");
      state_.initialize(object, constructor.holder);
    }
    // A constructor that throws leaves its object half made, so a handler must suit the types both before and after.
    check_handlers();
    if (object == Type::uninitialized_this) state_.this_is_uninitialized = false;
  }

  const ClassFile& file_;
  Types types_;
  MethodCode code_;
  StackMaps maps_;
  TypeState state_;
  Type result_ = Type::top;
  bool is_constructor_ = false;
};

}  // namespace
}  // namespace verify

void verify_stack_maps(const ClassFile& file, ClassHierarchy& hierarchy) {
  verify::TypeChecker checker(file, hierarchy);
  for (const MemberInfo& method : file.methods) {
    if ((method.access & (kNative | kAbstract)) == 0) checker.check_method(method);
  }
}

}  // namespace vm
