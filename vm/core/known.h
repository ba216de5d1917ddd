#pragma once

#include "vm/core/allocation.h"
#include "vm/core/call.h"
#include "vm/core/initialization.h"
#include "vm/core/members.h"

// The JDK's classes, fields and methods as the VM names them. Each is looked up on first use, so that no layout is
// assumed. Declare them `constinit`, next to their use.

namespace vm {

class JavaClass {
 public:
  constexpr explicit JavaClass(std::string_view name) : name_(name) {}

  /// Loads the class from the boot loader, without initialising it. May collect.
  Class& operator*() const;
  Class* operator->() const { return &**this; }
  /// Null if it is not loaded, so that nothing can be an instance of it. Never collects.
  Class* if_loaded() const;
  bool is_instance(Ref object) const;

 private:
  std::string_view name_;
  mutable std::atomic<Class*> found_{nullptr};
};

/// The class must be loaded by now, as it is wherever there is an instance. Never collects.
uint32_t find_field_offset(std::string_view class_name, std::string_view name);

/// A field of primitive type T, or of any reference type if T is Handle. A static field's object is its class's mirror.
template <class T>
class JavaField {
 public:
  constexpr JavaField(std::string_view class_name, std::string_view name) : class_name_(class_name), name_(name) {}

  uint32_t offset() const {
    if (offset_.load(std::memory_order_relaxed) == 0) [[unlikely]] {
      offset_ = find_field_offset(class_name_, name_);
    }
    return offset_.load(std::memory_order_relaxed);
  }

  /// The field itself, for code that does not collect.
  auto& in(Ref object) const {
    return gc::field<std::conditional_t<std::is_same_v<T, Handle>, gc::Slot, T>>(object, offset());
  }

  T get(Handle object) const {
    if constexpr (std::is_same_v<T, Handle>) {
      return object.get(offset());
    } else {
      return in(*object);
    }
  }

  void set(Handle object, T value) const {
    if constexpr (std::is_same_v<T, Handle>) {
      object.set(offset(), value);
    } else {
      in(*object) = value;
    }
  }

 private:
  std::string_view class_name_;
  std::string_view name_;
  mutable std::atomic<uint32_t> offset_{0};
};

class JavaMethod {
 public:
  constexpr JavaMethod(std::string_view class_name, std::string_view name, std::string_view descriptor)
      : class_name_(class_name), name_(name), descriptor_(descriptor) {}

  /// Loads and initialises its class.
  Method& operator*() const;

  /// Calls a static method, or exactly this instance method.
  template <class Result = void, class... Arguments>
  Result call(Arguments... arguments) const {
    return vm::call<Result>(**this, arguments...);
  }

  template <class Result = void, class... Arguments>
  Result call_virtual(Handle receiver, Arguments... arguments) const {
    Method& resolved = **this;
    return vm::call<Result>(select_method(receiver.type(), resolved), receiver, arguments...);
  }

  /// Makes an instance with this constructor.
  template <class... Arguments>
  Handle construct(Arguments... arguments) const {
    Handle object = allocate_instance(*(**this).holder);
    call(object, arguments...);
    return object;
  }

 private:
  std::string_view class_name_;
  std::string_view name_;
  std::string_view descriptor_;
  mutable std::atomic<Method*> found_{nullptr};
};

inline constinit JavaClass kObjectClass{"java/lang/Object"};
inline constinit JavaClass kClassClass{"java/lang/Class"};
inline constinit JavaClass kStringClass{"java/lang/String"};
inline constinit JavaClass kThreadClass{"java/lang/Thread"};

}  // namespace vm
