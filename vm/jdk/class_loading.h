#pragma once

#include "vm/loader/class.h"

namespace vm {

/// Defines an ordinary class and returns its mirror. `name` may be null.
Handle define_from_native(const char* name, Handle loader, const jbyte* bytes, jsize length, Handle protection_domain);

/// The mirror of a class, which is initialised first if that is wanted.
Handle prepared_mirror(Class& type, bool initialized);

/// "java/lang/String" for the Java string "java.lang.String". Never collects.
std::string internal_name(Handle binary_name);

}  // namespace vm
