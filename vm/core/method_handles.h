#pragma once

#include "vm/core/constant_pool.h"

// java.lang.invoke. The JDK turns method handles into bytecode; the VM links calls to it, and supplies the few
// primitive methods that the bytecode ends in.

namespace vm {

/// The native methods of MethodHandle and VarHandle that take any descriptor (JVMS 2.9.3).
Method* find_polymorphic_method(Class& type, std::string_view name);
bool is_polymorphic(const Method& method);
/// Whether these name one of those that is not primitive, so that its calls are linked to an Adapter.
bool takes_appendix(std::string_view class_name, std::string_view method_name);

/// The primitive methods. invokeBasic jumps to its receiver's target; the others to their last argument's.
enum class HandlePrimitive : uint8_t { none, invoke_basic, link_to_exact, link_to_virtual };
HandlePrimitive handle_primitive(const Method& method);
/// The variant of a primitive method for a descriptor.
Method& specialize_primitive(Method& method, std::string_view descriptor);

/// The method of a MemberName, and that which runs a MethodHandle. These never collect.
Method* member_name_target(Ref member_name);
Method* method_handle_target(Ref method_handle);

/// The values of `holder`'s constants.
Handle make_method_type(Class& holder, std::string_view descriptor);
Handle make_method_handle(Class& holder, uint16_t index);
Handle make_dynamic_constant(Class& holder, uint16_t index);

Adapter link_handle_call(Class& holder, uint16_t index);
Adapter link_call_site(Class& holder, uint16_t index);

}  // namespace vm
