#pragma once

#include <type_traits>

#include "vm/jni/entry.h"

// The JNI functions are written as plain functions of the VM. `entry<function>` is one as native code calls it.

namespace vm {

/// For a function that answers JNI_OK, or JNI_ERR if it fails or throws.
enum class Status : uint8_t { failed, ok };

namespace adapt {

/// How a parameter of type T arrives from native code.
template <class T>
struct Native {
  using Type = T;
  static T convert(T value) { return value; }
};

template <>
struct Native<Handle> {
  using Type = jobject;
  static Handle convert(jobject reference) { return handle_of(reference); }
};

template <>
struct Native<Class&> {
  using Type = jclass;
  static Class& convert(jclass mirror) { return mirrored_class(non_null(handle_of(mirror))); }
};

template <auto function>
struct Entry;

template <class Result, class... Parameters, Result (*function)(Parameters...)>
struct Entry<function> {
  static auto call(JNIEnv* /*env*/, Native<Parameters>::Type... arguments) {
    auto body = [&] { return function(Native<Parameters>::convert(arguments)...); };
    if constexpr (std::is_same_v<Result, Status>) {
      return enter_vm(body) == Status::ok ? JNI_OK : JNI_ERR;
    } else {
      return enter_vm(body);
    }
  }

  operator void*() const { return reinterpret_cast<void*>(&call); }

  template <class SlotResult, class... SlotParameters>
  using TableSlot = SlotResult (*)(JNIEnv*, SlotParameters...);

  /// The table's types differ from ours only in what their pointers point to.
  template <class SlotResult, class... SlotParameters>
  operator TableSlot<SlotResult, SlotParameters...>() const {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the sizes of the pointers are meant.
    static_assert(((sizeof(SlotParameters) == sizeof(typename Native<Parameters>::Type)) && ...));
    return reinterpret_cast<TableSlot<SlotResult, SlotParameters...>>(static_cast<void*>(*this));
  }
};

}  // namespace adapt

/// A Handle parameter is a jobject, a Class& a jclass, a Method* a jmethodID and a Field* a jfieldID.
template <auto function>
inline constexpr adapt::Entry<function> entry;

/// Calls `use(Name, type, letter)` for each primitive type.
#define VM_FOR_EACH_PRIMITIVE(use)                                                                                    \
  use(Boolean, jboolean, 'Z') use(Byte, jbyte, 'B') use(Char, jchar, 'C') use(Short, jshort, 'S') use(Int, jint, 'I') \
      use(Long, jlong, 'J') use(Float, jfloat, 'F') use(Double, jdouble, 'D')

/// The table that every Thread::jni points to.
const JNINativeInterface_* jni_functions();

/// Each fills in its part of the table.
void add_reference_functions(JNINativeInterface_& table);
void add_member_functions(JNINativeInterface_& table);
void add_array_functions(JNINativeInterface_& table);

/// A java.nio.ByteBuffer over native memory.
Handle new_direct_buffer(void* address, jlong capacity);

/// Binds a native method to a JNI function. Null unbinds it.
void bind_native(Method& method, void* function);

}  // namespace vm
