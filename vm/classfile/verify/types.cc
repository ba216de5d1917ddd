#include "vm/classfile/verify/types.h"

#include <algorithm>
#include <array>

#include "vm/classfile/descriptor.h"

namespace vm::verify {

Types::Types(const ClassFile& file, ClassHierarchy& hierarchy) : file_(file), hierarchy_(hierarchy) {
  class_constants_.resize(file.constant_count());
  signatures_.resize(file.constant_count());
  numbers_.reserve(file.constant_count() / 4);
  // In the order of Type's values.
  named("java/lang/Object");
  named("java/lang/Throwable");
  current_class_ = of_class_constant(file.this_class);
}

Type Types::named(std::string_view name) {
  auto [found, is_new] = numbers_.try_emplace(name, offset_type(Type::first_named, names_.size()));
  if (is_new) names_.push_back({name});
  return found->second;
}

Type Types::of_descriptor(std::string_view descriptor) {
  if (descriptor.front() == 'L') return named(descriptor.substr(1, descriptor.size() - 2));
  return descriptor.front() == '[' ? named(descriptor) : primitive(descriptor.front());
}

Type Types::of_class_constant(uint16_t index) {
  if (class_constants_[index] == Type::top) class_constants_[index] = named(file_.text(index));
  return class_constants_[index];
}

const Signature& Types::signature(uint16_t index) {
  if (signatures_[index] != nullptr) return *signatures_[index];
  std::string_view descriptor = file_.utf8(index);
  auto* made = allocator_.new_object<Signature>();
  if (descriptor.front() == '(') {
    made->parameter_slots = parameter_slots(descriptor);
    Type* parameters = allocator_.allocate_object<Type>(made->parameter_slots);
    size_t count = 0;
    descriptor =
        for_each_parameter(descriptor, [&](std::string_view each) { parameters[count++] = of_descriptor(each); });
    made->parameters = {parameters, count};
  }
  made->result = of_descriptor(descriptor);
  signatures_[index] = made;
  return *made;
}

Type Types::component(Type array) {
  if (entry(array).component == Type::top) {
    Type component = of_descriptor(name(array).substr(1));
    entry(array).component = component;
  }
  return entry(array).component;
}

Type Types::array_of(Type component) {
  if (entry(component).array == Type::top) {
    std::string element(name(component));
    std::string descriptor = is_array(component) ? '[' + element : "[L" + element + ';';
    char* kept = allocator_.allocate_object<char>(descriptor.size());
    Type array = named({kept, descriptor.copy(kept, descriptor.size())});
    entry(component).array = array;
  }
  return entry(component).array;
}

std::string Types::describe(Type type) const {
  static constexpr std::array kPlain = {"top",  "integer",          "float", "long", "long_2nd", "double", "double_2nd",
                                        "null", "uninitializedThis"};
  if (is_named(type)) return '\'' + std::string(name(type)) + '\'';
  if (type < Type::first_uninitialized) return kPlain[static_cast<size_t>(type)];
  return "uninitialized " + std::to_string(offset_from(Type::first_uninitialized, type));
}

bool Types::is_subtype(Type from, Type to) {
  if (!is_named(to)) return false;
  if (!is_named(from)) return from == Type::null;
  if (to == Type::object) return true;
  uint64_t pair = static_cast<uint64_t>(from) << 32 | static_cast<uint64_t>(to);
  if (auto known = subtypes_.find(pair); known != subtypes_.end()) return known->second;
  return subtypes_.emplace(pair, ask_subtype(from, to)).first->second;
}

bool Types::ask_subtype(Type from, Type to) {
  if (is_array(to)) return is_array(from) && is_named(component(to)) && is_assignable(component(from), component(to));
  // Any class passes for an interface: invokeinterface checks at run time.
  if (hierarchy_.is_interface(name(to))) {
    return !is_array(from) || name(to) == "java/lang/Cloneable" || name(to) == "java/io/Serializable";
  }
  return !is_array(from) && hierarchy_.is_subclass(name(from), name(to));
}

bool Types::may_access(Type holder, const NameAndType& member, Type receiver) {
  if (receiver == current_class_ || holder == current_class_) return true;
  std::optional<bool>& is_superclass = entry(holder).is_own_superclass;
  if (!is_superclass) is_superclass = !is_array(holder) && hierarchy_.is_own_superclass(name(holder));
  if (!*is_superclass || !hierarchy_.is_protected_elsewhere(name(holder), member)) return true;
  if (holder == Type::object && is_array(receiver) && member.name == "clone") return true;
  // Object passes for any interface, but must not open its protected members to one.
  return receiver != Type::object && is_assignable(receiver, current_class_);
}

}  // namespace vm::verify
