#include "vm/jdk/reflection.h"

#include "vm/jdk/boxes.h"
#include "vm/jdk/known.h"
#include "vm/jdk/strings.h"
#include "vm/jni/entry.h"
#include "vm/loader/constant_pool.h"
#include "vm/loader/loader.h"

namespace vm {
namespace {

/// What Method, Constructor and Field have in common. `slot` is the member's index in its class.
struct Reflected {
  constexpr explicit Reflected(std::string_view name) : type(name), holder(name, "clazz"), slot(name, "slot") {}

  Class& holder_of(Handle object) const { return mirrored_class(load(holder.in(*object))); }

  JavaClass type;
  JavaField<Handle> holder;
  JavaField<int32_t> slot;
};

constinit Reflected kMethod{"java/lang/reflect/Method"};
constinit Reflected kConstructor{"java/lang/reflect/Constructor"};
constinit Reflected kField{"java/lang/reflect/Field"};
constinit JavaField<Handle> kMethodParameters{"java/lang/reflect/Method", "parameterTypes"};
constinit JavaField<Handle> kConstructorParameters{"java/lang/reflect/Constructor", "parameterTypes"};
constinit JavaMethod kNewMethod{"java/lang/reflect/Method", "<init>",
                                "(Ljava/lang/Class;Ljava/lang/String;[Ljava/lang/Class;Ljava/lang/Class;"
                                "[Ljava/lang/Class;IILjava/lang/String;[B[B[B)V"};
constinit JavaMethod kNewConstructor{
    "java/lang/reflect/Constructor", "<init>",
    "(Ljava/lang/Class;[Ljava/lang/Class;[Ljava/lang/Class;IILjava/lang/String;[B[B)V"};
constinit JavaMethod kNewField{"java/lang/reflect/Field", "<init>",
                               "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/Class;IZILjava/lang/String;[B)V"};
constinit JavaClass kParameterClass{"java/lang/reflect/Parameter"};
constinit JavaMethod kNewParameter{"java/lang/reflect/Parameter", "<init>",
                                   "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V"};
constinit JavaMethod kNewTargetException{"java/lang/reflect/InvocationTargetException", "<init>",
                                         "(Ljava/lang/Throwable;)V"};

constexpr std::string_view kIllegalArgument = "java/lang/IllegalArgumentException";

Attributes attributes_of(const Member& member) {
  return member.info != nullptr ? member.info->attributes : Attributes{};
}

Handle member_attribute(const Member& member, std::string_view name) {
  return attribute_bytes(*member.holder, attributes_of(member), name);
}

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

template <class Members, class Wanted, class Reflect>
Handle declared(Class& type, const Reflected& kind, Members& members, bool public_only, Wanted wanted,
                Reflect reflect) {
  if (type.file != nullptr) link(type);
  std::vector<decltype(members.data())> chosen;
  for (auto& member : members) {
    if (member.info != nullptr && (!public_only || member.is(kPublic)) && wanted(member)) chosen.push_back(&member);
  }
  return map_to_array(*kind.type, chosen, [&](auto* member) { return reflect(*member); });
}

Handle declared_executables(Class& type, bool public_only, bool constructors) {
  auto methods = type.methods();
  auto wanted = [&](const Method& method) {
    return method.is_constructor() == constructors && method.name != "<clinit>";
  };
  return declared(type, constructors ? kConstructor : kMethod, methods, public_only, wanted, reflect_method);
}

/// Checks and unboxes one argument. A Ref result is bare.
Slot to_argument(Ref value, const Class& type) {
  if (type.is_primitive()) {
    if (value == Ref::null) throw_new(kIllegalArgument);
    char boxed = boxed_type(value);
    if (auto widened = boxed != 0 ? widen(unbox(value), boxed, type.letter) : std::nullopt) return *widened;
  } else if (value == Ref::null || is_instance(value, type)) {
    return Slot::of(value);
  }
  throw_new(kIllegalArgument, "argument type mismatch");
}

template <class Body>
auto wrapping_exceptions(Body body) {
  try {
    return body();
  } catch (const JavaException&) {
    throw_java(kNewTargetException.construct(take_exception()));
  }
}

/// A Ref result is bare.
Slot invoke_reflectively(Method& method, Handle receiver, Handle types, Handle arguments) {
  int32_t count = arguments ? arguments.length() : 0;
  if (count != types.length()) throw_new(kIllegalArgument, "wrong number of arguments");
  std::vector<Slot> slots;
  slots.reserve(count + 1);
  if (receiver) slots.push_back(Slot::of(*receiver));
  for (int32_t i = 0; i < count; ++i)
    slots.push_back(to_argument(*arguments.element(i), mirrored_class(types.element(i))));
  return wrapping_exceptions([&] { return invoke(method, slots); });
}

Handle invoke_method(Handle executable, Handle receiver, Handle arguments) {
  Method* method = &reflected_method(executable);
  initialize(*method->holder);
  if (method->is(kStatic)) {
    receiver = {};
  } else if (!is_instance(*non_null(receiver), *method->holder)) {
    throw_new(kIllegalArgument, "object is not an instance of declaring class");
  } else if (method->is_overridable()) {
    method = wrapping_exceptions([&] { return &select_method(receiver.type(), *method); });
  }
  Slot result = invoke_reflectively(*method, receiver, kMethodParameters.get(executable), arguments);
  char type = basic_type(result_descriptor(method->descriptor));
  if (type == 'V') return {};
  return type == 'L' ? Handle::of(result.ref()) : box(type, result);
}

Handle new_instance(Handle executable, Handle arguments) {
  Method& constructor = reflected_method(executable);
  prepare_to_instantiate(*constructor.holder);
  Handle object = allocate_instance(*constructor.holder);
  invoke_reflectively(constructor, object, kConstructorParameters.get(executable), arguments);
  return object;
}

Handle parameters_of(Handle executable) {
  const Method& method = reflected_method(executable);
  const ClassFile& file = *method.holder->file;
  std::optional<Bytes> attribute = file.attribute(attributes_of(method), "MethodParameters");
  if (!attribute) return {};
  ByteReader in(*attribute);
  Handle parameters = new_array_of(*kParameterClass, in.u8());
  for (int32_t i = 0; i < parameters.length(); ++i) {
    uint16_t name = in.u16();
    if (name >= file.constant_count()) throw_new(kIllegalArgument, "Constant pool index out of bounds");
    if (name != 0 && file.tag(name) != Tag::utf8) throw_new(kIllegalArgument, "Wrong type at constant pool index");
    Handle text = name != 0 ? new_string(file.utf8(name)) : Handle();
    parameters.set_element(i, kNewParameter.construct(text, int32_t{in.u16()}, executable, i));
  }
  return parameters;
}

}  // namespace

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

VM_EXPORT jobject JVM_GetClassDeclaredFields(JNIEnv*, Handle mirror, jboolean public_only) {
  return with_class(mirror, [&](Class& type) {
    return declared(type, kField, type.fields, public_only != 0, [](const Field&) { return true; }, reflect_field);
  });
}

VM_EXPORT jobject JVM_GetClassDeclaredMethods(JNIEnv*, Handle mirror, jboolean public_only) {
  return with_class(mirror, [&](Class& type) { return declared_executables(type, public_only != 0, false); });
}

VM_EXPORT jobject JVM_GetClassDeclaredConstructors(JNIEnv*, Handle mirror, jboolean public_only) {
  return with_class(mirror, [&](Class& type) { return declared_executables(type, public_only != 0, true); });
}

VM_EXPORT jobject JVM_GetFieldTypeAnnotations(JNIEnv*, Handle field) {
  return enter_vm([&] { return member_attribute(reflected_field(field), "RuntimeVisibleTypeAnnotations"); });
}

VM_EXPORT jobject JVM_GetMethodTypeAnnotations(JNIEnv*, Handle executable) {
  return enter_vm([&] { return member_attribute(reflected_method(executable), "RuntimeVisibleTypeAnnotations"); });
}

VM_EXPORT jobject JVM_GetMethodParameters(JNIEnv*, Handle executable) {
  return enter_vm([&] { return parameters_of(executable); });
}

VM_EXPORT jobject JVM_InvokeMethod(JNIEnv*, Handle method, Handle receiver, Handle arguments) {
  return enter_vm([&] { return invoke_method(method, receiver, arguments); });
}

VM_EXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv*, Handle constructor, Handle arguments) {
  return enter_vm([&] { return new_instance(constructor, arguments); });
}

}  // namespace vm
