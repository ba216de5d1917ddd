#pragma once

#include "vm/loader/class.h"

// Access control (JVMS 5.4.4).

namespace vm {

bool can_access(Class& from, Class& target);
/// Throws IllegalAccessError, whose message begins with `prefix` if there is one.
void check_access(Class& from, Class& target, std::string_view prefix = {});

/// `named` is the class through which the member was resolved. May load a nest host.
bool can_access(Class& from, Class& named, const Member& member);

/// The validated host, or the class itself. May load it.
Class& nest_host_of(Class& type);

/// Whether the class is a reflection accessor that the JDK generated, to which no check applies.
bool is_magic_accessor(const Class& type);

/// "A and B are in unnamed module of loader 'app'", as error messages end.
std::string describe_origins(Class& first, Class& second);

}  // namespace vm
