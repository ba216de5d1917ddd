#pragma once

#include "vm/core/class.h"

// The objects of java.lang.reflect.

namespace vm {

/// A Method or a Constructor.
Handle reflect_method(Method& method);
Handle reflect_field(Field& field);

/// The member that such an object stands for. These never collect.
Method& reflected_method(Handle executable);
Field& reflected_field(Handle field);

/// Empty for a member that the VM added.
Attributes attributes_of(const Member& member);
/// One of those as a byte[], or null.
Handle member_attribute(const Member& member, std::string_view name);
/// An attribute of one of the class's tables as a byte[], or null.
Handle attribute_bytes(const Class& type, Attributes table, std::string_view name);
/// The generic signature in such a table, or null.
Handle generic_signature(const Class& type, Attributes table);

/// A Class[].
Handle mirrors_of(std::span<Class* const> classes);

}  // namespace vm
