#pragma once

#include "vm/core/definition.h"

namespace vm {

/// Defines a class from bytes that native code gave. `name` may be null.
Class& define_from_native(Loader& loader, const char* name, const jbyte* bytes, jsize length,
                          DefinitionOptions options);

/// The mirror of a class, which is initialised first if that is wanted.
Handle prepared_mirror(Class& type, bool initialized);

/// "java/lang/String" for the Java string "java.lang.String". Never collects.
std::string internal_name(Handle binary_name);

}  // namespace vm
