#include "vm/jdk/reflection.h"

#include "vm/core/constant_pool.h"
#include "vm/core/known.h"
#include "vm/core/loader.h"
#include "vm/core/strings.h"

namespace vm {
namespace {

/// What Method, Constructor and Field have in common. `slot` is the member's index in its class.
struct Reflected {
  constexpr explicit Reflected(std::string_view name) : holder(name, "clazz"), slot(name, "slot") {}

  Class& holder_of(Handle object) const { return mirrored_class(load(holder.in(*object))); }

  JavaField<Handle> holder;
  JavaField<int32_t> slot;
};

constinit Reflected kMethod{"java/lang/reflect/Method"};
constinit Reflected kConstructor{"java/lang/reflect/Constructor"};
constinit Reflected kField{"java/lang/reflect/Field"};
constinit JavaMethod kNewMethod{"java/lang/reflect/Method", "<init>",
                                "(Ljava/lang/Class;Ljava/lang/String;[Ljava/lang/Class;Ljava/lang/Class;"
                                "[Ljava/lang/Class;IILjava/lang/String;[B[B[B)V"};
constinit JavaMethod kNewConstructor{
    "java/lang/reflect/Constructor", "<init>",
    "(Ljava/lang/Class;[Ljava/lang/Class;[Ljava/lang/Class;IILjava/lang/String;[B[B)V"};
constinit JavaMethod kNewField{"java/lang/reflect/Field", "<init>",
                               "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/Class;IZILjava/lang/String;[B)V"};

Handle parameter_types(const Method& method) {
  std::vector<Class*> types;
  for_each_parameter(method.descriptor,
                     [&](auto type) { types.push_back(&method.holder->loader->load_descriptor(type)); });
  return mirrors_of(types);
}

Handle exception_types(const Method& method) {
  Class& holder = *method.holder;
  return map_to_array(*kClassClass, holder.file->index_list(attributes_of(method), "Exceptions"),
                      [&](uint16_t index) { return holder.constants->resolve_class(index).mirror(); });
}

}  // namespace

Attributes attributes_of(const Member& member) {
  return member.info != nullptr ? member.info->attributes : Attributes{};
}

Handle member_attribute(const Member& member, std::string_view name) {
  return attribute_bytes(*member.holder, attributes_of(member), name);
}

Handle attribute_bytes(const Class& type, Attributes table, std::string_view name) {
  std::optional<Bytes> bytes = type.file->attribute(table, name);
  return bytes ? new_byte_array(*bytes) : Handle();
}

Handle generic_signature(const Class& type, Attributes table) {
  std::optional<Bytes> bytes = type.file->attribute(table, "Signature");
  return bytes ? new_string(type.file->utf8(read_u16(bytes->data()))) : Handle();
}

Handle mirrors_of(std::span<Class* const> classes) {
  return map_to_array(*kClassClass, classes, [](const Class* type) { return type->mirror(); });
}

Handle reflect_method(Method& method) {
  Class& holder = *method.holder;
  Handle parameters = parameter_types(method);
  Handle exceptions = exception_types(method);
  Handle signature = generic_signature(holder, attributes_of(method));
  Handle annotations = member_attribute(method, "RuntimeVisibleAnnotations");
  Handle parameter_annotations = member_attribute(method, "RuntimeVisibleParameterAnnotations");
  int32_t modifiers = method.access;
  auto slot = static_cast<int32_t>(&method - holder.methods().data());
  if (method.name.text().starts_with('<')) {
    return kNewConstructor.construct(holder.mirror(), parameters, exceptions, modifiers, slot, signature, annotations,
                                     parameter_annotations);
  }
  Handle result = holder.loader->load_descriptor(result_descriptor(method.descriptor)).mirror();
  return kNewMethod.construct(holder.mirror(), intern(method.name), parameters, result, exceptions, modifiers, slot,
                              signature, annotations, parameter_annotations,
                              member_attribute(method, "AnnotationDefault"));
}

Handle reflect_field(Field& field) {
  Class& holder = *field.holder;
  return kNewField.construct(
      holder.mirror(), intern(field.name), holder.loader->load_descriptor(field.descriptor).mirror(),
      int32_t{field.access}, field.is_trusted_final(), static_cast<int32_t>(&field - holder.fields.data()),
      generic_signature(holder, attributes_of(field)), member_attribute(field, "RuntimeVisibleAnnotations"));
}

Method& reflected_method(Handle executable) {
  const Reflected& kind = executable.type().name == "java/lang/reflect/Method" ? kMethod : kConstructor;
  return kind.holder_of(executable).methods()[kind.slot.get(executable)];
}

Field& reflected_field(Handle field) { return kField.holder_of(field).fields[kField.slot.get(field)]; }

}  // namespace vm
