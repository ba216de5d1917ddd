#pragma once

#include <memory_resource>
#include <unordered_map>

#include "vm/classfile/verifier.h"

namespace vm::verify {

/// A verification type (JVMS 4.10.1.2). A long or double takes two slots, the second of a type of its own.
/// After the named values come the uninitialized objects, by the bci of their `new`, then the classes and arrays.
enum class Type : uint32_t {
  top,
  integer,
  float32,
  long64,
  long_half,
  double64,
  double_half,
  null,
  uninitialized_this,
  first_uninitialized,
  first_named = first_uninitialized + 0x10000,
  object = first_named,
  throwable,
};

constexpr Type offset_type(Type base, size_t offset) { return static_cast<Type>(static_cast<size_t>(base) + offset); }
constexpr uint32_t offset_from(Type base, Type type) {
  return static_cast<uint32_t>(type) - static_cast<uint32_t>(base);
}
constexpr Type uninitialized(uint32_t bci) { return offset_type(Type::first_uninitialized, bci); }
constexpr bool is_named(Type type) { return type >= Type::first_named; }
constexpr bool is_reference(Type type) { return type >= Type::null; }
constexpr bool takes_two_slots(Type type) { return type == Type::long64 || type == Type::double64; }
constexpr bool is_second_half(Type type) { return type == Type::long_half || type == Type::double_half; }
constexpr Type second_half(Type type) { return offset_type(type, 1); }

/// The type for one of ZBCSIJFD, and top for V.
constexpr Type primitive(char descriptor) {
  switch (descriptor) {
    case 'V':
      return Type::top;
    case 'J':
      return Type::long64;
    case 'F':
      return Type::float32;
    case 'D':
      return Type::double64;
    default:
      return Type::integer;
  }
}

/// A descriptor as types. That of a field has only a result.
struct Signature {
  std::span<const Type> parameters;
  int parameter_slots;
  Type result;  ///< top for void.
};

/// Numbers the class names that one class file uses, so that comparing types is comparing numbers, and remembers what
/// the hierarchy says about them.
class Types {
 public:
  Types(const ClassFile& file, ClassHierarchy& hierarchy);

  /// `name` is a class's internal name or an array's descriptor, and must outlive this.
  Type named(std::string_view name);
  Type of_descriptor(std::string_view descriptor);
  Type of_class_constant(uint16_t index);
  /// Of the descriptor in a text constant.
  const Signature& signature(uint16_t index);
  Type current_class() const { return current_class_; }

  std::string_view name(Type type) const { return names_[offset_from(Type::first_named, type)].text; }
  /// 0 for any type that is no array.
  size_t dimensions(Type type) const { return is_named(type) ? name(type).find_first_not_of('[') : 0; }
  bool is_array(Type type) const { return is_named(type) && name(type).front() == '['; }
  Type component(Type array);
  Type array_of(Type component);
  /// As HotSpot prints it.
  std::string describe(Type type) const;

  bool is_assignable(Type from, Type to) { return from == to || to == Type::top || is_subtype(from, to); }
  /// Whether the class under test may use `member` of `holder` on a `receiver` (JVMS 4.10.1.8).
  bool may_access(Type holder, const NameAndType& member, Type receiver);

 private:
  struct Name {
    std::string_view text;
    Type component = Type::top;
    Type array = Type::top;
    std::optional<bool> is_own_superclass = std::nullopt;
  };

  Name& entry(Type type) { return names_[offset_from(Type::first_named, type)]; }
  bool is_subtype(Type from, Type to);
  bool ask_subtype(Type from, Type to);

  const ClassFile& file_;
  ClassHierarchy& hierarchy_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::polymorphic_allocator<> allocator_{&memory_};
  std::pmr::vector<Name> names_{allocator_};
  std::pmr::unordered_map<std::string_view, Type> numbers_{allocator_};
  std::pmr::unordered_map<uint64_t, bool> subtypes_{allocator_};
  std::pmr::vector<Type> class_constants_{allocator_};
  std::pmr::vector<const Signature*> signatures_{allocator_};
  Type current_class_;
};

}  // namespace vm::verify
