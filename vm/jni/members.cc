// The JNI functions for methods and fields.

#include "vm/core/members.h"

#include <fmt/format.h>

#include <boost/container/small_vector.hpp>
#include <cstdarg>

#include "vm/core/allocation.h"
#include "vm/core/boxes.h"
#include "vm/core/call.h"
#include "vm/core/initialization.h"
#include "vm/core/references.h"
#include "vm/jdk/reflection.h"
#include "vm/jni/function_table.h"

namespace vm {
namespace {

template <bool is_static>
Method* get_method(Class& type, const char* name_or_null, const char* descriptor) {
  std::string_view name = name_or_null != nullptr ? name_or_null : "<init>";
  initialize(type);
  Method* method = name.starts_with('<') ? type.find_method(name, descriptor) : lookup_method(type, name, descriptor);
  if (method != nullptr && method->is(kStatic) == is_static) return method;
  throw_new("java/lang/NoSuchMethodError",
            fmt::format("{}{}.{}{}", is_static ? "static " : "", type.descriptor(), name, descriptor));
}

template <bool is_static>
Field* get_field(Class& type, const char* name, const char* descriptor) {
  initialize(type);
  Field* field = lookup_field(type, name, descriptor);
  if (field != nullptr && field->is(kStatic) == is_static) return field;
  throw_new("java/lang/NoSuchFieldError",
            is_static ? std::string(name) : fmt::format("{}.{} {}", type.java_name(), name, descriptor));
}

template <auto reflected>
auto* from_reflected(Handle object) {
  auto& member = reflected(non_null(object));
  initialize(*member.holder);
  return &member;
}

Handle to_reflected_method(jclass /*type*/, Method* method, jboolean /*is_static*/) { return reflect_method(*method); }
Handle to_reflected_field(jclass /*type*/, Field* field, jboolean /*is_static*/) { return reflect_field(*field); }

/// The arguments of a call, as an array or as C's variable arguments.
class Arguments {
 public:
  explicit Arguments(const jvalue* array) : array_(array) {}
  explicit Arguments(va_list* list) : list_(list) {}

  /// A Ref is bare.
  Slot next(char type) {
    jvalue value = list_ != nullptr ? next_promoted(type) : *array_++;
    if (type == 'L') return Slot::of(object_of(value.l));
    return type == 'Z' ? Slot::of(value.z != 0) : load_primitive(type, &value);
  }

 private:
  jvalue next_promoted(char type) {
    switch (type) {
      case 'L':
        return {.l = va_arg(*list_, jobject)};
      case 'J':
        return {.j = va_arg(*list_, jlong)};
      case 'F':
        return {.f = static_cast<jfloat>(va_arg(*list_, jdouble))};
      case 'D':
        return {.d = va_arg(*list_, jdouble)};
      default:
        return {.i = va_arg(*list_, jint)};
    }
  }

  const jvalue* array_ = nullptr;
  va_list* list_ = nullptr;
};

/// The target of a call is its receiver, or for the last two a class.
enum class Dispatch : uint8_t { by_receiver, exact, static_method, constructor };

Handle allocate_object(Class& type) {
  if (type.is_array() || type.is_primitive()) throw_new("java/lang/InstantiationException", type.java_name());
  prepare_to_instantiate(type);
  return allocate_instance(type);
}

Slot call_method(Dispatch dispatch, jobject target, jmethodID id, Arguments arguments) {
  auto* method = reinterpret_cast<Method*>(id);
  // Native code may hold the class by a weak reference alone.
  if (dispatch == Dispatch::static_method) method->holder->mirror();
  Handle receiver;
  if (dispatch != Dispatch::static_method) receiver = non_null(handle_of(target));
  if (dispatch == Dispatch::constructor) receiver = allocate_object(mirrored_class(receiver));
  if (dispatch == Dispatch::by_receiver && method->is_overridable()) method = &select_method(receiver.type(), *method);
  if (method->is(kAbstract)) throw_new("java/lang/AbstractMethodError", method->signature());

  boost::container::small_vector<Slot, 8> slots;
  if (receiver) slots.push_back(Slot::of(*receiver));
  for_each_parameter(method->descriptor, [&](auto type) { slots.push_back(arguments.next(basic_type(type))); });
  Slot result = invoke(*method, {slots.data(), slots.size()});
  return dispatch == Dispatch::constructor ? Slot::of(*receiver) : result;
}

Slot call_for_primitive(Dispatch dispatch, jobject target, jmethodID id, Arguments arguments) {
  return enter_vm([&] { return call_method(dispatch, target, id, arguments); });
}

jobject call_for_object(Dispatch dispatch, jobject target, jmethodID id, Arguments arguments) {
  return enter_vm([&] { return Handle::of(call_method(dispatch, target, id, arguments).ref()); });
}

/// The three forms of a call. `Ignored` is the class that CallNonvirtual also takes.
template <class Result, Dispatch dispatch, class Target, class... Ignored>
struct Call {
  static Result run(Target target, jmethodID id, Arguments arguments) {
    if constexpr (std::is_same_v<Result, jobject>) {
      return call_for_object(dispatch, target, id, arguments);
    } else if constexpr (std::is_void_v<Result>) {
      call_for_primitive(dispatch, target, id, arguments);
    } else {
      return call_for_primitive(dispatch, target, id, arguments).template as<Result>();
    }
  }

  struct List {
    ~List() { va_end(list); }
    va_list list;
  };

  static Result with_array(JNIEnv* /*env*/, Target target, Ignored... /*type*/, jmethodID id, const jvalue* array) {
    return run(target, id, Arguments(array));
  }
  static Result with_list(JNIEnv* /*env*/, Target target, Ignored... /*type*/, jmethodID id, va_list list) {
    List copy;
    va_copy(copy.list, list);
    return run(target, id, Arguments(&copy.list));
  }
  static Result with_ellipsis(JNIEnv* /*env*/, Target target, Ignored... /*type*/, jmethodID id, ...) {
    List own;
    va_start(own.list, id);
    return run(target, id, Arguments(&own.list));
  }

  static void add(auto& ellipsis_slot, auto& list_slot, auto& array_slot) {
    ellipsis_slot = with_ellipsis;
    list_slot = with_list;
    array_slot = with_array;
  }
};

/// The object that holds the field. For a static one, native code may have named a subclass.
Handle owner_of(Handle target, const Field& field) {
  return field.is(kStatic) ? field.holder->mirror() : non_null(target);
}

template <class T>
T get_value(Handle target, Field* field) {
  return std::atomic_ref(owner_of(target, *field).field<T>(field->offset)).load();
}

template <class T>
void set_value(Handle target, Field* field, T value) {
  if constexpr (std::is_same_v<T, jboolean>) value &= 1;
  std::atomic_ref(owner_of(target, *field).field<T>(field->offset))
      .store(value, field->is(kVolatile) ? std::memory_order_seq_cst : std::memory_order_relaxed);
}

Handle get_object(Handle target, Field* field) {
  Handle owner = owner_of(target, *field);
  if (!is_referent(*field)) return owner.get(field->offset);
  return Handle::of_weak(owner.field<gc::Slot>(field->offset));
}

void set_object(Handle target, Field* field, Handle value) {
  owner_of(target, *field).set(field->offset, value);
  if (field->is(kVolatile)) std::atomic_thread_fence(std::memory_order_seq_cst);
}

Status register_natives(Class& type, const JNINativeMethod* methods, jint count) {
  for (const JNINativeMethod& given : std::span(methods, count)) {
    Method* method = lookup_method(type, given.name, given.signature);
    if (method == nullptr) {
      throw_new("java/lang/NoSuchMethodError", fmt::format("Method '{}.{}{}' name or signature does not match",
                                                           type.java_name(), given.name, given.signature));
    }
    if (!method->is(kNative)) {
      throw_new("java/lang/NoSuchMethodError",
                fmt::format("Method '{}' is not declared as native", method->signature()));
    }
    bind_native(*method, given.fnPtr);
  }
  return Status::ok;
}

Status unregister_natives(Class& type) {
  for (Method& method : type.methods()) {
    if (method.is(kNative)) bind_native(method, nullptr);
  }
  return Status::ok;
}

}  // namespace

void add_member_functions(JNINativeInterface_& table) {
  table.GetMethodID = entry<get_method<false>>;
  table.GetStaticMethodID = entry<get_method<true>>;
  table.GetFieldID = entry<get_field<false>>;
  table.GetStaticFieldID = entry<get_field<true>>;
  table.FromReflectedMethod = entry<from_reflected<reflected_method>>;
  table.FromReflectedField = entry<from_reflected<reflected_field>>;
  table.ToReflectedMethod = entry<to_reflected_method>;
  table.ToReflectedField = entry<to_reflected_field>;
  table.RegisterNatives = entry<register_natives>;
  table.UnregisterNatives = entry<unregister_natives>;
  table.AllocObject = entry<allocate_object>;
  table.GetObjectField = entry<get_object>;
  table.SetObjectField = entry<set_object>;
  table.GetStaticObjectField = entry<get_object>;
  table.SetStaticObjectField = entry<set_object>;

#define FORMS(name) table.name, table.name##V, table.name##A
#define ADD_CALLS(Name, type, letter)                                                     \
  Call<type, Dispatch::by_receiver, jobject>::add(FORMS(Call##Name##Method));             \
  Call<type, Dispatch::exact, jobject, jclass>::add(FORMS(CallNonvirtual##Name##Method)); \
  Call<type, Dispatch::static_method, jclass>::add(FORMS(CallStatic##Name##Method));
#define ADD_FIELDS(Name, type, letter)                   \
  table.Get##Name##Field = entry<get_value<type>>;       \
  table.Set##Name##Field = entry<set_value<type>>;       \
  table.GetStatic##Name##Field = entry<get_value<type>>; \
  table.SetStatic##Name##Field = entry<set_value<type>>;
  Call<jobject, Dispatch::constructor, jclass>::add(FORMS(NewObject));
  ADD_CALLS(Object, jobject, 'L')
  ADD_CALLS(Void, void, 'V')
  VM_FOR_EACH_PRIMITIVE(ADD_CALLS)
  VM_FOR_EACH_PRIMITIVE(ADD_FIELDS)
}

}  // namespace vm
