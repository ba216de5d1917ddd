#include "vm/classfile/format/attribute_checker.h"

#include <algorithm>
#include <array>
#include <utility>

#include "vm/classfile/descriptor.h"
#include "vm/classfile/inner_classes.h"

namespace vm::format {
namespace {

constexpr uint32_t kMaxCodeLength = 65535;

enum PlaceBit : uint8_t {
  kInClass = 1,
  kInField = 2,
  kInStaticField = 4,
  kInMethod = 8,
  kInCode = 16,
  kInComponent = 32,
  kInDeclaration = kInClass | kInField | kInMethod,
  kInAnnotated = kInDeclaration | kInComponent,
};

enum class Occurs : uint8_t { once, repeatedly };

/// Whether `contents` is a two-byte count and just so many entries.
bool is_table(Bytes contents, size_t entry_size) {
  return contents.size() >= 2 && contents.size() == 2 + entry_size * read_u16(contents.data());
}

bool is_loadable(Tag tag) {
  return (tag >= Tag::integer && tag <= Tag::string) || (tag >= Tag::method_handle && tag <= Tag::dynamic);
}

Tag constant_tag(char type) {
  switch (type) {
    case 'J':
      return Tag::long64;
    case 'F':
      return Tag::float32;
    case 'D':
      return Tag::double64;
    default:
      return Tag::integer;
  }
}

/// What makes two entries the same variable.
uint64_t identity(const LocalVariable& variable) {
  return uint64_t{variable.start} << 48 | uint64_t{variable.length} << 32 | uint64_t{variable.name_index} << 16 |
         variable.slot;
}
bool precedes(const LocalVariable& left, const LocalVariable& right) { return identity(left) < identity(right); }

/// Sorts the variables, and returns one that is there twice or else null.
const LocalVariable* sort_and_find_repeat(std::vector<LocalVariable>& variables) {
  std::sort(variables.begin(), variables.end(), [](auto& left, auto& right) { return precedes(left, right); });
  auto repeat = std::adjacent_find(variables.begin(), variables.end(),
                                   [](auto& left, auto& right) { return !precedes(left, right); });
  return repeat == variables.end() ? nullptr : &*repeat;
}

}  // namespace

struct AttributeChecker::Rule {
  std::string_view name;
  uint8_t places;
  Occurs occurs = Occurs::once;
  void (AttributeChecker::*check)(Bytes contents) = nullptr;
  std::optional<size_t> length = std::nullopt;
};

/// Where an attribute table can be, with the words for it in messages.
struct AttributeChecker::Place {
  uint8_t bits;
  const char* noun;
  const char* bad_name;
};

constexpr const char* kBadFieldAttribute = "Invalid field attribute index {} in class file {class}";
const AttributeChecker::Place AttributeChecker::kClass{
    kInClass, "classfile", "Attribute name has bad constant pool index {} in class file {class}"};
const AttributeChecker::Place AttributeChecker::kField{kInField, "field", kBadFieldAttribute};
const AttributeChecker::Place AttributeChecker::kStaticField{kInField | kInStaticField, "field", kBadFieldAttribute};
const AttributeChecker::Place AttributeChecker::kMethod{kInMethod, "method",
                                                        "Invalid method attribute name index {} in class file {class}"};
const AttributeChecker::Place AttributeChecker::kCode{kInCode, "code",
                                                      "Invalid code attribute name index {} in class file {class}"};
const AttributeChecker::Place AttributeChecker::kRecordComponent{
    kInComponent, "Record component", "Invalid Record attribute name index {} in class file {class}"};

void AttributeChecker::check_table(Attributes table, const Place& place) {
  using Self = AttributeChecker;
  static constexpr auto kRules = std::to_array<Rule>({
      {"Code", kInMethod, Occurs::once, &Self::check_code},
      {"LineNumberTable", kInCode, Occurs::repeatedly, &Self::check_line_numbers},
      {"LocalVariableTable", kInCode, Occurs::repeatedly, &Self::check_local_variables},
      {"StackMapTable", kInCode},
      {"LocalVariableTypeTable", kInCode, Occurs::repeatedly, &Self::check_local_variable_types},
      {"Signature", kInAnnotated, Occurs::once, &Self::check_signature, 2},
      {"Exceptions", kInMethod, Occurs::once, &Self::check_exceptions},
      {"ConstantValue", kInStaticField, Occurs::once, &Self::check_constant_value, 2},
      {"MethodParameters", kInMethod, Occurs::once, &Self::check_method_parameters},
      {"Synthetic", kInDeclaration, Occurs::repeatedly, nullptr, 0},
      {"Deprecated", kInDeclaration, Occurs::repeatedly, nullptr, 0},
      {"RuntimeVisibleAnnotations", kInAnnotated},
      {"RuntimeInvisibleAnnotations", kInAnnotated},
      {"RuntimeVisibleTypeAnnotations", kInAnnotated},
      {"RuntimeInvisibleTypeAnnotations", kInAnnotated},
      {"RuntimeVisibleParameterAnnotations", kInMethod},
      {"RuntimeInvisibleParameterAnnotations", kInMethod},
      {"AnnotationDefault", kInMethod},
      {"SourceFile", kInClass, Occurs::once, &Self::check_source_file, 2},
      {"SourceDebugExtension", kInClass},
      {"InnerClasses", kInClass, Occurs::once, &Self::check_inner_classes},
      {"EnclosingMethod", kInClass, Occurs::once, &Self::check_enclosing_method, 4},
      {"BootstrapMethods", kInClass, Occurs::once, &Self::check_bootstrap_methods},
      {"NestHost", kInClass, Occurs::once, &Self::check_nest_host, 2},
      {"NestMembers", kInClass, Occurs::once, &Self::check_nest_members},
      {"PermittedSubclasses", kInClass, Occurs::once, &Self::check_permitted_subclasses},
      {"Record", kInClass, Occurs::once, &Self::check_record},
  });
  std::array<bool, kRules.size()> seen{};
  ByteReader in(file_.bytes().subspan(static_cast<uint32_t>(table)));
  for (int count = in.u16(); count > 0; --count) {
    uint16_t name_index = in.u16();
    Bytes contents = in.take(in.u32());
    pool_.require_tag(name_index, Tag::utf8, place.bad_name);
    std::string_view name = file_.utf8(name_index);
    const auto* rule = std::find_if(kRules.begin(), kRules.end(), [&](const Rule& each) { return each.name == name; });
    if (rule == kRules.end() || (rule->places & place.bits) == 0 || !file_.defines_attribute(name)) continue;
    bool is_repeat = std::exchange(seen[rule - kRules.begin()], true);
    pool_.require(!is_repeat || rule->occurs == Occurs::repeatedly, "Multiple {} attributes in class file {class}",
                  name);
    pool_.require(rule->length.value_or(contents.size()) == contents.size(),
                  "Invalid {} {} attribute length {} in class file {class}", name, place.noun, contents.size());
    if (rule->check != nullptr) (this->*rule->check)(contents);
  }
}

void AttributeChecker::check_field(const MemberInfo& field) {
  member_ = &field;
  check_table(field.attributes, (field.access & kStatic) != 0 ? kStaticField : kField);
}

void AttributeChecker::check_method(const MemberInfo& method, int argument_slots) {
  member_ = &method;
  argument_slots_ = argument_slots;
  code_length_ = 0;
  check_table(method.attributes, kMethod);
  pool_.require(code_length_ > 0 || (method.access & (kNative | kAbstract)) != 0,
                "Absent Code attribute in method that is not native or abstract in class file {class}");
}

void AttributeChecker::check_class() {
  check_table(file_.attributes, kClass);
  pool_.require(pool_.bootstrap_methods_needed() == 0 || file_.attribute(file_.attributes, "BootstrapMethods"),
                "Missing BootstrapMethods attribute in class file {class}");
}

void AttributeChecker::check_class_access(uint16_t access) const {
  if ((access & kModule) != 0) {
    throw ClassFileFault("java/lang/NoClassDefFoundError",
                         fmt::format("{} is not a class because access_flag ACC_MODULE is set", pool_.class_name()));
  }
  bool is_interface = (access & kInterface) != 0;
  int forbidden = (access & kAbstract) != 0 ? kFinal : kInterface;
  if (file_.major_version >= kJava5) forbidden |= is_interface ? kSuper | kEnum : kAnnotation;
  pool_.require((access & forbidden) == 0, "Illegal class modifiers in class {class}: 0x{:X}", access);
}

void AttributeChecker::check_class_list(Bytes contents, const char* bad_length, const char* bad_index) const {
  pool_.require(is_table(contents, 2), bad_length);
  for (size_t at = 2; at < contents.size(); at += 2)
    pool_.require_tag(read_u16(&contents[at]), Tag::class_name, bad_index);
}

void AttributeChecker::check_constant_value(Bytes contents) {
  uint16_t index = read_u16(contents.data());
  pool_.require(index > 0 && index < file_.constant_count(),
                "Bad initial value index {} in ConstantValue attribute in class file {class}", index);
  std::string_view type = file_.utf8(member_->descriptor_index);
  pool_.require(type.front() != '[', "Unable to set initial value {} in class file {class}", index);
  if (type.front() == 'L') {
    pool_.require(type == "Ljava/lang/String;" && file_.tag(index) == Tag::string,
                  "Bad string initial value in class file {class}");
  } else {
    pool_.require_tag(index, constant_tag(type.front()), "Inconsistent constant value type in class file {class}");
  }
}

void AttributeChecker::check_code(Bytes contents) {
  pool_.require((member_->access & (kNative | kAbstract)) == 0,
                "Code attribute in native or abstract methods in class file {class}");
  ByteReader in(contents);
  in.u16();  // Any max_stack is well formed.
  max_locals_ = in.u16();
  code_length_ = in.u32();
  pool_.require(argument_slots_ <= max_locals_, "Arguments can't fit into locals in class file {class}");
  pool_.require(code_length_ > 0 && code_length_ <= kMaxCodeLength,
                "Invalid method Code length {} in class file {class}", code_length_);
  in.take(code_length_);
  check_handlers(in);
  variables_.clear();
  generic_variables_.clear();
  check_table(file_.skip_attributes(in), kCode);
  pool_.require(in.rest().empty(), "Code segment has wrong length in class file {class}");
  match_variables();
}

void AttributeChecker::check_handlers(ByteReader& in) const {
  for (int count = in.u16(); count > 0; --count) {
    ExceptionHandler entry{in.u16(), in.u16(), in.u16(), in.u16()};
    pool_.require(entry.start < entry.end && entry.end <= code_length_,
                  "Illegal exception table range in class file {class}");
    pool_.require(entry.handler < code_length_, "Illegal exception table handler in class file {class}");
    if (entry.catch_type == 0) continue;
    pool_.require_tag(entry.catch_type, Tag::class_name,
                      "Catch type in exception table has bad constant type in class file {class}");
  }
}

void AttributeChecker::check_line_numbers(Bytes contents) {
  pool_.require(is_table(contents, 4), "LineNumberTable attribute has wrong length in class file {class}");
  for (size_t at = 2; at < contents.size(); at += 4) {
    pool_.require(read_u16(&contents[at]) < code_length_, "Invalid pc in LineNumberTable in class file {class}");
  }
}

void AttributeChecker::check_local_variables(Bytes contents) {
  read_variables(contents, "LocalVariableTable", variables_);
}

void AttributeChecker::check_local_variable_types(Bytes contents) {
  read_variables(contents, "LocalVariableTypeTable", generic_variables_);
}

void AttributeChecker::read_variables(Bytes contents, const char* table, std::vector<LocalVariable>& variables) {
  pool_.require(is_table(contents, 10), "{} has wrong length in class file {class}", table);
  for (ByteReader in(contents.subspan(2)); !in.rest().empty();) {
    auto [start, length, name, descriptor, slot] = variables.emplace_back(LocalVariable::read(in));
    pool_.require(start < code_length_, "Invalid start_pc {} in {} in class file {class}", start, table);
    pool_.require(length <= code_length_ - start, "Invalid length {} in {} in class file {class}", length, table);
    pool_.require(file_.tag(name) == Tag::utf8, "Name index {} in {} has bad constant type in class file {class}", name,
                  table);
    pool_.require(file_.tag(descriptor) == Tag::utf8,
                  "Signature index {} in {} has bad constant type in class file {class}", descriptor, table);
    pool_.check_field_name(name);
    int slots = 1;
    if (&variables == &variables_) {
      pool_.check_field_descriptor(name, descriptor);
      slots = slot_count(file_.utf8(descriptor).front());
    }
    pool_.require(slot + slots <= max_locals_, "Invalid index {} in {} in class file {class}", slot, table);
  }
}

void AttributeChecker::match_variables() {
  if (variables_.empty() || file_.major_version < kJava5) return;
  if (const LocalVariable* repeat = sort_and_find_repeat(variables_)) {
    pool_.fail("Duplicated LocalVariableTable attribute entry for '{}' in class file {class}",
               file_.utf8(repeat->name_index));
  }
  for (const LocalVariable& generic : generic_variables_) {
    pool_.require(std::binary_search(variables_.begin(), variables_.end(), generic, precedes),
                  "LVTT entry for '{}' in class file {class} does not match any LVT entry",
                  file_.utf8(generic.name_index));
  }
  if (const LocalVariable* repeat = sort_and_find_repeat(generic_variables_)) {
    pool_.fail("Duplicated LocalVariableTypeTable attribute entry for '{}' in class file {class}",
               file_.utf8(repeat->name_index));
  }
}

void AttributeChecker::check_exceptions(Bytes contents) {
  check_class_list(contents, "Exceptions attribute has wrong length in class file {class}",
                   "Exception name has bad type at constant pool {} in class file {class}");
}

void AttributeChecker::check_method_parameters(Bytes contents) {
  pool_.require(!contents.empty() && contents.size() == 1 + size_t{4} * contents[0],
                "Invalid MethodParameters method attribute length {} in class file {class}", contents.size());
}

void AttributeChecker::check_signature(Bytes contents) {
  pool_.require_tag(read_u16(contents.data()), Tag::utf8,
                    "Invalid Signature attribute at constant pool index {} in class file {class}");
}

void AttributeChecker::check_source_file(Bytes contents) {
  pool_.require_tag(read_u16(contents.data()), Tag::utf8,
                    "Invalid SourceFile attribute at constant pool index {} in class file {class}");
}

void AttributeChecker::check_inner_classes(Bytes contents) {
  std::vector<InnerClass> entries = read_inner_classes(file_);
  for (auto [inner, outer, name, access] : entries) {
    pool_.require_tag(inner, Tag::class_name, "inner_class_info_index {} has bad constant type in class file {class}");
    if (outer != 0) {
      pool_.require_tag(outer, Tag::class_name,
                        "outer_class_info_index {} has bad constant type in class file {class}");
      pool_.require(!file_.text(outer).starts_with('['), "Outer class is an array class in class file {class}");
    }
    if (name != 0)
      pool_.require_tag(name, Tag::utf8, "inner_name_index {} has bad constant type in class file {class}");
    pool_.require(inner != outer, "Class is both outer and inner class in class file {class}");
    check_class_access(access);
  }
  if (file_.major_version < kJava5) return;
  pool_.require(!repeats_inner_class(file_, entries),
                "Duplicate entry in InnerClasses attribute in class file {class}");
  pool_.require(is_table(contents, 8), "Wrong InnerClasses attribute length in class file {class}");
}

void AttributeChecker::check_enclosing_method(Bytes contents) {
  pool_.require_tag(read_u16(contents.data()), Tag::class_name,
                    "Invalid or out-of-bounds class index in EnclosingMethod attribute in class file {class}");
  uint16_t method = read_u16(&contents[2]);
  if (method == 0) return;
  pool_.require_tag(method, Tag::name_and_type,
                    "Invalid or out-of-bounds method index in EnclosingMethod attribute in class file {class}");
}

void AttributeChecker::check_bootstrap_methods(Bytes contents) {
  ByteReader in(contents);
  int count = in.u16();
  pool_.require(count >= pool_.bootstrap_methods_needed(), "Short length on BootstrapMethods in class file {class}");
  for (; count > 0; --count) {
    pool_.require_tag(in.u16(), Tag::method_handle,
                      "bootstrap_method_index {} has bad constant type in class file {class}");
    for (int arguments = in.u16(); arguments > 0; --arguments) {
      uint16_t argument = in.u16();
      pool_.require(is_loadable(file_.tag(argument)), "argument_index {} has bad constant type in class file {class}",
                    argument);
    }
  }
  pool_.require(in.rest().empty(), "Bad length on BootstrapMethods in class file {class}");
}

void AttributeChecker::check_nest_host(Bytes contents) {
  pool_.require(!file_.attribute(file_.attributes, "NestMembers"),
                "Conflicting NestMembers and NestHost attributes in class file {class}");
  pool_.require_tag(read_u16(contents.data()), Tag::class_name,
                    "Nest-host class_info_index {} has bad constant type in class file {class}");
}

void AttributeChecker::check_nest_members(Bytes contents) {
  check_class_list(contents, "Wrong NestMembers attribute length in class file {class}",
                   "Nest member class_info_index {} has bad constant type in class file {class}");
}

void AttributeChecker::check_permitted_subclasses(Bytes contents) {
  pool_.require((file_.access & kFinal) == 0, "PermittedSubclasses attribute in final class file {class}");
  check_class_list(contents, "Wrong PermittedSubclasses attribute length in class file {class}",
                   "Permitted subclass class_info_index {} has bad constant type in class file {class}");
}

void AttributeChecker::check_record(Bytes contents) {
  ByteReader in(contents);
  for (int count = in.u16(); count > 0; --count) {
    uint16_t name = in.u16();
    pool_.require_tag(name, Tag::utf8,
                      "Invalid constant pool index {} for name in Record attribute in class file {class}");
    pool_.check_field_name(name);
    uint16_t descriptor = in.u16();
    pool_.require_tag(descriptor, Tag::utf8,
                      "Invalid constant pool index {} for descriptor in Record attribute in class file {class}");
    pool_.check_field_descriptor(name, descriptor);
    check_table(file_.skip_attributes(in), kRecordComponent);
  }
  pool_.require(in.rest().empty(), "Record attribute has wrong length in class file {class}");
}

}  // namespace vm::format
