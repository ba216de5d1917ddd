#include "vm/core/loader.h"
#include "vm/core/references.h"
#include "vm/interpreter/arithmetic.h"
#include "vm/interpreter/translator.h"

namespace vm {
namespace {

using enum Bytecode;

/// The types in the order in which the bytecodes of a family come.
constexpr std::string_view kFamily = "IJFDLBCS";

int offset_from(Bytecode first, Bytecode code) { return static_cast<int>(code) - static_cast<int>(first); }

Type number_type(char letter) { return static_cast<Type>(static_cast<size_t>(Type::i32) + kFamily.find(letter)); }

int64_t bits_of(float value) { return std::bit_cast<int32_t>(value); }
int64_t bits_of(double value) { return std::bit_cast<int64_t>(value); }

bool is_commutative(Op op) { return op == Op::add || op == Op::multiply || (op >= Op::bit_and && op <= Op::bit_xor); }

/// A constant as an instruction's last operand, if it fits. A subtraction gets its negative, to add.
std::optional<int32_t> immediate(Op op, char type, std::optional<int64_t> bits) {
  if (!bits) return {};
  if (type == 'I' || type == 'J') {
    if (!std::in_range<int32_t>(*bits) || *bits == INT32_MIN) return {};
    return static_cast<int32_t>(op == Op::subtract ? -*bits : *bits);
  }
  double value = type == 'F' ? std::bit_cast<float>(static_cast<int32_t>(*bits)) : std::bit_cast<double>(*bits);
  auto narrow = static_cast<float>(value);
  if (op > Op::multiply || narrow != value) return {};
  return std::bit_cast<int32_t>(op == Op::subtract ? -narrow : narrow);
}

/// Whether this is one of the JDK's own fields that hold its Unsafe, VarHandles and the like. Whoever replaced those
/// could make it write anywhere, so a check of their class would buy nothing.
bool is_jdk_machinery(const Field& field, const Class& type) {
  return field.holder->loader->is_boot() && !field.is(kPublic) &&
         (type.package->name == "jdk/internal/misc" || type.package->name == "java/lang/invoke");
}

}  // namespace

void Translator::translate_bytecode() {
  const Decoded& decoded = context_->decoded;
  Bytecode code = decoded.code;
  auto nth_type = [&](Bytecode first, int period = 8) { return kFamily[offset_from(first, code) % period]; };
  auto push = [&](char type, int64_t bits) { stack_.push_back({.type = type, .constant = bits}); };
  // clang-format off
  switch (code) {
    case nop: return;
    case aconst_null: return push('L', 0);
    case sipush: return push('I', decoded.operand);
    case lconst_0 ... lconst_1: return push('J', offset_from(lconst_0, code));
    case fconst_0 ... fconst_2: return push('F', bits_of(static_cast<float>(offset_from(fconst_0, code))));
    case dconst_0 ... dconst_1: return push('D', bits_of(static_cast<double>(offset_from(dconst_0, code))));
    case ldc: return translate_constant();
    case iload ... aload: return load_local(decoded.operand, nth_type(iload));
    case istore ... astore: return store_local(decoded.operand);
    case iaload ... saload: return translate_element(nth_type(iaload), false);
    case iastore ... sastore: return translate_element(nth_type(iastore), true);
    case pop ... swap: return translate_stack_operation();
    case iadd ... drem: return translate_arithmetic(nth(Op::add, offset_from(iadd, code) / 4), nth_type(iadd, 4));
    case ineg ... dneg: return translate_unary(Op::negate, nth_type(ineg), nth_type(ineg));
    case ishl ... lushr: return translate_arithmetic(nth(Op::shift_left, offset_from(ishl, code) / 2), nth_type(ishl, 2));
    case iand ... lxor: return translate_arithmetic(nth(Op::bit_and, offset_from(iand, code) / 2), nth_type(iand, 2));
    case iinc: return translate_increment();
    case i2l ... d2f: {
      char target = "JFDIFDIJDIJF"[offset_from(i2l, code)];
      return translate_unary(nth(Op::to_i32, kFamily.find(target)), kFamily[offset_from(i2l, code) / 3], target);
    }
    case i2b ... i2s: return translate_unary(nth(Op::to_i8, offset_from(i2b, code)), 'I', "BCS"[offset_from(i2b, code)]);
    case lcmp ... dcmpg:
      return translate_arithmetic(code == fcmpg || code == dcmpg ? Op::compare_nan_greater : Op::compare,
                                  "JFFDD"[offset_from(lcmp, code)]);
    case ifeq ... if_acmpne: case ifnull: case ifnonnull: return translate_branch();
    case goto_: return translate_goto();
    case tableswitch: case lookupswitch: return translate_switch();
    case ireturn ... return_: return translate_return();
    case getstatic ... putfield: return translate_field();
    case invokevirtual ... invokedynamic: return translate_call();
    case new_ ... anewarray: case multianewarray: return translate_allocation();
    case arraylength: return translate_length();
    case athrow: return consume(Op::throw_exception);
    case checkcast: case instanceof: return translate_type_test();
    case monitorenter: return consume(Op::lock);
    case monitorexit: return consume(Op::unlock);
    default: throw ClassFileFault("java/lang/VerifyError", "Bad instruction in " + context_->method.signature());
  }
  // clang-format on
}

void Translator::translate_stack_operation() {
  Bytecode code = context_->decoded.code;
  if (code <= pop2) {
    drop(values_in(code == pop ? 1 : 2, 0));
  } else if (code == dup) {
    stack_.push_back(Value(operand(0)));
  } else if (code == swap) {
    rearrange(2, {operand(0), operand(1)});
  } else {
    duplicate(1 + offset_from(dup, code) / 3, offset_from(dup, code) % 3);
  }
}

void Translator::translate_arithmetic(Op op, char type) {
  bool is_integer = type == 'I' || type == 'J';
  size_t second = is_commutative(op) && immediate(op, type, operand(1).constant) ? 1 : 0;
  Node node{.opcode = {op, number_type(type)}, .b = register_of(1 - second)};
  if (std::optional<int32_t> number = immediate(op, type, operand(second).constant)) {
    node.opcode = {op == Op::subtract ? Op::add : op, node.opcode.type, Form::immediate};
    node.c = *number;
  } else {
    node.c = register_of(second);
  }
  if (is_integer && node.opcode.is(Op::divide, Op::remainder)) node.site = add_site();
  drop(2);
  produce(node, op >= Op::compare ? 'I' : type);
}

void Translator::translate_unary(Op op, char from, char to) {
  if (op == Op::to_i64 && from == 'I' && operand(0).is_constant()) {
    operand(0).type = 'J';
    return;
  }
  uint16_t source = register_of(0);
  drop(1);
  produce({.opcode = {op, number_type(from)}, .b = source}, to);
}

void Translator::translate_increment() {
  uint16_t reg = context_->registers[context_->decoded.operand];
  release_local(reg);
  emit({.opcode = {Op::add, Type::i32, Form::immediate}, .a = reg, .b = reg, .c = context_->decoded.second});
}

/// References compare as ints, and null is zero.
void Translator::translate_branch() {
  Bytecode code = context_->decoded.code;
  bool tests_null = code >= ifnull;
  if (tests_null && operand(0).non_null) operand(0) = {.type = 'I', .constant = 1};
  if (tests_null || code <= ifle) stack_.push_back({.type = 'I', .constant = 0});
  translate_comparison(nth(Op::if_equal, tests_null ? offset_from(ifnull, code) : offset_from(ifeq, code) % 6));
}

void Translator::translate_comparison(Op condition) {
  std::optional<int64_t> left = operand(1).constant;
  std::optional<int64_t> right = operand(0).constant;
  if (left && right) {
    drop(2);
    if (holds(condition, *left, *right)) emit({.opcode = {Op::jump}, .target = edge_to(context_->decoded.operand)});
    return;
  }
  Node node{.opcode = {condition, Type::i32}, .a = register_of(1), .consumes = is_at_home(stack_.size() - 2)};
  if (right && std::in_range<int16_t>(*right)) {
    node.opcode.form = Form::immediate;
    node.b = static_cast<uint16_t>(*right);
  } else {
    node.b = register_of(0);
  }
  if (right == 0 && node.consumes) absorb_comparison(node);
  drop(2);
  node.target = edge_to(context_->decoded.operand);
  emit(node);
}

/// Makes one instruction of a comparison of longs, floats or doubles and the test of its result.
void Translator::absorb_comparison(Node& branch) {
  const Node& last = listing_.nodes.back();
  if (!last.opcode.is(Op::compare, Op::compare_nan_greater) || last.a != branch.a) return;
  if (last.opcode.form == Form::immediate && !std::in_range<int16_t>(last.c)) return;
  branch = {.opcode = {branch.opcode.op, last.opcode.type, last.opcode.form},
            .a = last.b,
            .b = static_cast<uint16_t>(last.c)};
  if (last.opcode.is_real() && last.opcode.op == Op::compare) {
    branch.opcode.op = mirrored(branch.opcode.op);
    std::swap(branch.a, branch.b);
  }
  listing_.nodes.pop_back();
}

void Translator::translate_goto() {
  uint32_t target = context_->decoded.operand;
  if (is_return(Bytecode{context_->outline.bytecode[target]})) return translate_return();
  emit({.opcode = {Op::jump}, .target = edge_to(target)});
}

void Translator::translate_switch() {
  Node node{.a = register_of(0), .list = static_cast<uint32_t>(listing_.cases.size())};
  drop(1);
  node.target = edge_to(context_->decoded.operand);
  std::vector<SwitchCase> cases = switch_cases(context_->outline.bytecode, context_->position);
  for (SwitchCase entry : cases) listing_.cases.push_back({entry.key, edge_to(entry.target)});
  node.opcode = {context_->decoded.code == tableswitch ? Op::table_switch : Op::lookup_switch};
  node.c = static_cast<int32_t>(cases.size());
  emit(node);
}

void Translator::translate_return() {
  char type = context_->result_type;
  if (type != 'V') narrow(type);
  if (context_->caller != nullptr) return return_from_inlined();
  if (method_.is(kSynchronized)) emit_unlock();
  emit({.opcode = {Op::return_value}, .b = type != 'V' ? register_of(0) : uint16_t{0}});
}

void Translator::translate_element(char type, bool is_store) {
  size_t index_depth = is_store ? 1 : 0;
  Node node{.opcode = {is_store ? Op::store_element : Op::load_element, storage_type(type)},
            .a = register_of(0),
            .b = register_of(index_depth + 1),
            .c = register_of(index_depth),
            .site = add_site()};
  drop(index_depth + 2);
  if (is_store) {
    emit(node);
  } else {
    produce(node, type);
  }
}

void Translator::translate_length() {
  Node node{.opcode = {Op::array_length}, .b = register_of(0), .site = add_site()};
  drop(1);
  produce(node, 'I');
}

void Translator::consume(Op op) {
  emit({.opcode = {op}, .b = register_of(0), .site = add_site()});
  drop(1);
}

std::optional<Binding> Translator::try_bind() const {
  auto binding = bind({context_->method, context_->outline.bci_of(context_->position), context_->decoded});
  return binding && binding->is_final ? binding : std::nullopt;
}

Node Translator::root_node(const std::optional<Binding>& binding) {
  if (!binding) return {.opcode = {Op::load_root}, .site = add_site(), .is_linked = false};
  return {.opcode = {Op::load_root}, .w = reinterpret_cast<uint64_t>(binding->root)};
}

/// Pushes what the bytecode's main instruction needs besides its operands.
void Translator::push_root(const std::optional<Binding>& binding) {
  Node node = root_node(binding);
  node.a = home(stack_.size());
  stack_.push_back({.type = 'L', .reg = emit(node).a});
}

void Translator::translate_constant() {
  const ClassFile& file = *context_->method.holder->file;
  auto index = static_cast<uint16_t>(context_->decoded.operand);
  Tag tag = file.tag(index);
  if (tag <= Tag::double64) {
    char type = "IFJD"[static_cast<int>(tag) - static_cast<int>(Tag::integer)];
    auto bits = static_cast<int64_t>(file.number(index));
    stack_.push_back({.type = type, .constant = is_wide(type) ? bits : static_cast<int32_t>(bits)});
    return;
  }
  std::optional<Binding> binding = try_bind();
  char type = tag == Tag::dynamic ? basic_type(file.member_ref(index).descriptor) : 'L';
  if (type == 'L') {
    produce(root_node(binding), 'L').non_null = tag != Tag::dynamic;
  } else {
    push_root(binding);
    emit_get_field(binding, type);
  }
}

/// If the last instruction only checks this object for null, a field access can do that in its place.
Node Translator::field_node(const std::optional<Binding>& binding, uint16_t object) {
  if (!binding) return {.opcode = {Op::get_field}, .b = object, .site = add_site(), .is_linked = false};
  Node node{.opcode = binding->opcode, .b = object, .c = binding->c};
  if (binding->root != nullptr) return node;
  if (!listing_.nodes.empty() && listing_.nodes.back().opcode.op == Op::null_check &&
      listing_.nodes.back().b == object) {
    node.site = listing_.nodes.back().site;
    listing_.nodes.pop_back();
  } else if (!operand(node.opcode.op == Op::put_field ? 1 : 0).non_null) {
    node.site = add_site();
  }
  return node;
}

Translator::Value& Translator::emit_get_field(const std::optional<Binding>& binding, char type) {
  Node node = field_node(binding, register_of(0));
  drop(1);
  return produce(node, type);
}

void Translator::translate_field() {
  Bytecode code = context_->decoded.code;
  std::optional<Binding> binding = try_bind();
  char type = binding ? binding->field->type()
                      : basic_type(context_->method.holder->file->member_ref(context_->decoded.operand).descriptor);
  if (code == getstatic) return translate_get_static(binding, type);
  if (code == getfield) {
    emit_get_field(binding, type);
    return;
  }
  if (type == 'Z') narrow(type);
  uint16_t value = register_of(0);
  if (code == putstatic) push_root(binding);
  Node node = field_node(binding, register_of(code == putstatic ? 0 : 1));
  node.a = value;
  emit(node);
  drop(2);
}

/// Optimised code takes a static final number for a constant, as HotSpot's compilers do. A reference is loaded each
/// time, and Unsafe or JNI may have replaced it, so the class of today's object is only a guess.
void Translator::translate_get_static(const std::optional<Binding>& binding, char type) {
  const Field* field = binding ? binding->field : nullptr;
  bool is_constant = listing_.optimized && field != nullptr && field->is(kFinal) && field->holder->is_initialized() &&
                     !field->is_reassigned;
  if (is_constant && type != 'L') {
    int64_t bits = with_primitive(type, [&]<class T>(T) {
      Slot value = Slot::of(gc::field<T>(load(*binding->root), field->offset));
      return is_wide(type) ? value.as<int64_t>() : value.as<int32_t>();
    });
    stack_.push_back({.type = type, .constant = bits});
    return;
  }
  push_root(binding);
  Value& value = emit_get_field(binding, type);
  if (Ref object = is_constant ? load(gc::field<gc::Slot>(load(*binding->root), field->offset)) : Ref::null;
      object != Ref::null) {
    value.non_null = is_jdk_machinery(*field, class_of(object));
    (value.non_null ? value.exact : value.likely) = &class_of(object);
  }
}

void Translator::translate_allocation() {
  const Decoded& decoded = context_->decoded;
  size_t operands = decoded.code == new_ ? 0 : 1;
  Node node{};
  Class* type = nullptr;
  if (decoded.code == multianewarray) {
    send_all_home();
    operands = decoded.second;
    node = {.opcode = {Op::new_multi_array}, .c = decoded.second};
  } else if (decoded.code == newarray) {
    char element = "ZCFDBSIJ"[decoded.operand - 4];
    type = primitive_class(element).array;
    node = {.opcode = {Op::new_array, storage_type(element)}, .c = static_cast<int32_t>(type->type_id)};
  } else if (std::optional<Binding> binding = try_bind()) {
    type = binding->type;
    node = {.opcode = binding->opcode, .c = binding->c, .w = binding->w};
  } else {
    node = {.opcode = {decoded.code == new_ ? Op::new_instance : Op::new_array}, .is_linked = false};
  }
  if (operands > 0) node.b = register_of(operands - 1);
  node.site = add_site();
  drop(operands);
  Value& object = produce(node, 'L');
  object.non_null = true;
  object.exact = type;
}

void Translator::translate_type_test() {
  bool is_cast = context_->decoded.code == checkcast;
  std::optional<Binding> binding = try_bind();
  if (is_cast && binding && operand(0).exact != nullptr && operand(0).exact->is_subtype_of(*binding->type)) return;
  Node node{
      .opcode = {is_cast ? Op::check_cast : Op::instance_of}, .b = register_of(0), .is_linked = binding.has_value()};
  if (binding) {
    node.c = binding->c;
    node.w = binding->w;
  }
  if (!binding || !binding->type->is(kFinal)) {
    Class* usual = profiled_class(0);
    if (binding && usual != nullptr && usual->is_subtype_of(*binding->type))
      node.c = static_cast<int32_t>(usual->type_id);
  }
  if (is_cast || !binding) node.site = add_site();
  if (is_cast) {
    emit(node);
  } else {
    drop(1);
    produce(node, 'Z');
  }
}

}  // namespace vm
