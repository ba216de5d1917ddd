#pragma once

#include "vm/core/class.h"

// Access control (JVMS 5.4.4).

namespace vm {

bool can_access(Class& from, Class& target);
/// Throws IllegalAccessError, whose message begins with `prefix` if there is one.
void check_access(Class& from, Class& target, std::string_view prefix = {});

/// `named` is the class through which the member was resolved. May load a nest host.
bool can_access(Class& from, Class& named, const Member& member);

/// The validated host, or the class itself. May load it.
Class& nest_host_of(Class& type);

/// Why the host that either class names has refused it, to end an error message with. Empty if none has.
std::string describe_nest_faults(Class& first, Class& second);

/// Whether the class is a reflection accessor that the JDK generated, to which no check applies.
bool is_magic_accessor(const Class& type);

/// "A is in unnamed module of loader B @1b6d3586, parent loader 'app'", as errors about loaders end.
std::string describe_origin_and_parent(Class& type);

/// "A is in unnamed module of loader 'app'".
std::string describe_origins(Class& type);
/// "A and B are in unnamed module of loader 'app'", as error messages end.
std::string describe_origins(Class& first, Class& second);

}  // namespace vm
