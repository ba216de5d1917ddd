#include "vm/classfile/format/pool_checker.h"

#include <algorithm>

namespace vm::format {
namespace {

/// The kinds of method handle (JVMS 5.4.3.5).
enum class HandleKind : uint8_t {
  get_field = 1,
  get_static,
  put_field,
  put_static,
  invoke_virtual,
  invoke_static,
  invoke_special,
  construct,
  invoke_interface
};

constexpr const char* kBadIndex = "Invalid constant pool index {} in class file {class}";
constexpr const char* kBadMethodName = "Bad method name at constant pool index {} in class file {class}";
constexpr const char* kUnknownTag = "Unknown constant tag {} in class file {class}";

}  // namespace

PoolChecker::PoolChecker(const ClassFile& file)
    : file_(file), grammar_(file.major_version), passed_(file.constant_count()) {
  if (file.tag(file.this_class) == Tag::class_name && file.tag(first_of(file.this_class)) == Tag::utf8) {
    class_name_ = file.text(file.this_class);
  }
}

void PoolChecker::check_constants() {
  for (uint16_t index = 1; index < file_.constant_count(); ++index) check_encoding(index);
  if (module_constant_ != Tag::unused) return;
  for (uint16_t index = 1; index < file_.constant_count(); ++index) check_references(index);
  for (uint16_t index = 1; index < file_.constant_count(); ++index) check_texts(index);
}

void PoolChecker::reject_module_constants() const {
  require(module_constant_ == Tag::unused, kUnknownTag, static_cast<int>(module_constant_));
}

void PoolChecker::check_encoding(uint16_t index) {
  Tag tag = file_.tag(index);
  switch (tag) {
    case Tag::utf8:
      return require(grammar_.is_modified_utf8(file_.utf8(index)),
                     "Illegal UTF8 string in constant pool in class file {class}");
    case Tag::method_handle:
    case Tag::method_type:
    case Tag::invoke_dynamic:
    case Tag::dynamic:
      return require(file_.major_version >= (tag == Tag::dynamic ? kJava11 : kJava7),
                     "Class file version does not support constant tag {} in class file {class}",
                     static_cast<int>(tag));
    case Tag::module:
    case Tag::package:
      module_constant_ = tag;
      return require(file_.major_version >= kJava9, kUnknownTag, static_cast<int>(tag));
    default:
      return;
  }
}

void PoolChecker::check_references(uint16_t index) {
  switch (file_.tag(index)) {
    case Tag::class_name:
    case Tag::string:
    case Tag::method_type:
      return require_tag(first_of(index), Tag::utf8, kBadIndex);
    case Tag::name_and_type:
      require_tag(first_of(index), Tag::utf8, kBadIndex);
      return require_tag(second_of(index), Tag::utf8, kBadIndex);
    case Tag::field_ref:
    case Tag::method_ref:
    case Tag::interface_method_ref:
      require_tag(first_of(index), Tag::class_name, kBadIndex);
      return require_tag(second_of(index), Tag::name_and_type, kBadIndex);
    case Tag::dynamic:
    case Tag::invoke_dynamic:
      bootstrap_methods_needed_ = std::max(bootstrap_methods_needed_, first_of(index) + 1);
      return require_tag(second_of(index), Tag::name_and_type, kBadIndex);
    case Tag::method_handle:
      return check_method_handle_kind(index);
    default:
      return;
  }
}

void PoolChecker::check_method_handle_kind(uint16_t index) const {
  uint16_t member = read_u16(file_.constant(index) + 1);
  require(member > 0 && member < file_.constant_count(), kBadIndex, member);
  auto require_member = [&](Tag tag, const char* what) {
    require(file_.tag(member) == tag, "Invalid constant pool index {} in class file {class} (not {})", member, what);
  };
  switch (HandleKind{*file_.constant(index)}) {
    case HandleKind::get_field:
    case HandleKind::get_static:
    case HandleKind::put_field:
    case HandleKind::put_static:
      return require_member(Tag::field_ref, "a field");
    case HandleKind::invoke_static:
    case HandleKind::invoke_special:
      if (file_.major_version >= kJava8 && file_.tag(member) == Tag::interface_method_ref) return;
      [[fallthrough]];
    case HandleKind::invoke_virtual:
    case HandleKind::construct:
      return require_member(Tag::method_ref, "a method");
    case HandleKind::invoke_interface:
      return require_member(Tag::interface_method_ref, "an interface method");
  }
  fail("Bad method handle kind at constant pool index {} in class file {class}", index);
}

void PoolChecker::check_texts(uint16_t index) {
  switch (file_.tag(index)) {
    case Tag::class_name:
      require(passed_[first_of(index)].class_name || grammar_.is_class_name(file_.text(index)),
              "Illegal class name \"{}\" in class file {class}", file_.text(index));
      passed_[first_of(index)].class_name = true;
      return;
    case Tag::method_type:
      check_method_descriptor("type", first_of(index));
      return;
    case Tag::name_and_type:
      return check_name_and_type(index);
    case Tag::field_ref:
    case Tag::method_ref:
    case Tag::interface_method_ref:
    case Tag::dynamic:
    case Tag::invoke_dynamic:
      return check_member_ref(index);
    case Tag::method_handle:
      return check_method_handle_name(index);
    default:
      return;
  }
}

void PoolChecker::check_name_and_type(uint16_t index) {
  uint16_t name = first_of(index);
  uint16_t descriptor = second_of(index);
  for (uint16_t text : {descriptor, name}) {
    require(!file_.utf8(text).empty(), "Illegal zero length constant pool entry at {} in class {class}", text);
  }
  if (file_.utf8(descriptor).starts_with('(')) {
    check_method_name(name);
    check_method_descriptor(file_.utf8(name), descriptor);
  } else {
    check_field_name(name);
    check_field_descriptor(name, descriptor);
  }
}

void PoolChecker::check_member_ref(uint16_t index) const {
  Tag tag = file_.tag(index);
  auto [name, descriptor] = file_.name_and_type(second_of(index));
  if (descriptor.starts_with('(')) {
    if (tag == Tag::field_ref) fail_descriptor("Field", name, descriptor);
    if (tag == Tag::dynamic) fail_descriptor("CONSTANT_Dynamic", name, descriptor);
  } else if (tag != Tag::field_ref && tag != Tag::dynamic) {
    fail_descriptor("Method", name, descriptor);
  }
  require(tag != Tag::method_ref || !name.starts_with('<') || name == "<init>", kBadMethodName,
          first_of(second_of(index)));
}

void PoolChecker::check_method_handle_name(uint16_t index) const {
  HandleKind kind{*file_.constant(index)};
  uint16_t name = first_of(second_of(read_u16(file_.constant(index) + 1)));
  if (kind == HandleKind::construct) {
    require(file_.utf8(name) == "<init>", "Bad constructor name at constant pool index {} in class file {class}", name);
  } else if (kind >= HandleKind::invoke_virtual && kind <= HandleKind::invoke_special) {
    require(file_.utf8(name) != "<init>", kBadMethodName, name);
  }
}

void PoolChecker::check_field_name(uint16_t name) {
  require(passed_[name].field_name || grammar_.is_field_name(file_.utf8(name)),
          "Illegal field name \"{}\" in class {class}", file_.utf8(name));
  passed_[name].field_name = true;
}

void PoolChecker::check_method_name(uint16_t name) {
  require(passed_[name].method_name || grammar_.is_method_name(file_.utf8(name)),
          "Illegal method name \"{}\" in class {class}", file_.utf8(name));
  passed_[name].method_name = true;
}

void PoolChecker::check_field_descriptor(uint16_t name, uint16_t descriptor) {
  if (!passed_[descriptor].field_descriptor && !grammar_.is_field_descriptor(file_.utf8(descriptor))) {
    fail_descriptor("Field", file_.utf8(name), file_.utf8(descriptor));
  }
  passed_[descriptor].field_descriptor = true;
}

int PoolChecker::check_method_descriptor(std::string_view name, uint16_t descriptor) {
  std::string_view text = file_.utf8(descriptor);
  Passed& passed = passed_[descriptor];
  if (!passed.method_descriptor) {
    std::optional<int> slots = grammar_.method_descriptor_slots(text);
    if (!slots) fail_descriptor("Method", name, text);
    passed.method_descriptor = true;
    passed.parameter_slots = *slots;
  }
  if (name.starts_with('<')) {
    bool takes_nothing = name == "<clinit>" && file_.major_version >= kJava7;
    if (takes_nothing ? text != "()V" : !text.ends_with('V')) fail_descriptor("Method", name, text);
  }
  return passed.parameter_slots;
}

void PoolChecker::fail_descriptor(std::string_view role, std::string_view name, std::string_view descriptor) const {
  require(!grammar_.has_bad_class_name(descriptor),
          "Class name is empty or contains illegal character in descriptor in class file {class}");
  fail("{} \"{}\" in class {class} has illegal signature \"{}\"", role, name, descriptor);
}

}  // namespace vm::format
