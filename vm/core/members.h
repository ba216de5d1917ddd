#pragma once

#include "vm/core/class.h"

// Finding members through the class hierarchy (JVMS 5.4.3 and 5.4.6). What resolves or selects throws the LinkageError
// that the specification names.

namespace vm {

/// These return null if there is no such member, and check no access.
Field* lookup_field(Class& type, std::string_view name, std::string_view descriptor);
Method* lookup_method(Class& type, std::string_view name, std::string_view descriptor);

/// With a `caller`, these check its access and impose loader constraints.
Field& resolve_field(Class& type, std::string_view name, std::string_view descriptor, Class* caller);
Method& resolve_method(Class& type, std::string_view name, std::string_view descriptor, bool as_interface,
                       Class* caller);

/// Whether `method`, in a subclass, overrides `inherited` (JVMS 5.4.5).
bool overrides(const Method& method, const Method& inherited);

/// What a call selects by if it reaches an interface's method through another type: a stand-in that `named` holds,
/// since the receiver must be an instance of that type and not just of the interface.
Method& selector_of(Class& named, Method& resolved);

/// The method that a virtual or interface call runs on an instance of `receiver`.
Method& select_method(Class& receiver, Method& resolved);
/// Null where select_method() would throw. Never collects.
Method* try_select_method(Class& receiver, Method& resolved);
/// The method that `caller`'s invokespecial runs, given the class that the instruction names. Null if it is abstract.
Method* try_select_special(Class& caller, Class& named, Method& resolved);

}  // namespace vm
