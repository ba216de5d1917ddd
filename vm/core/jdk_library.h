#pragma once

#include <string_view>

namespace vm {

/// Opens one of the JDK's own libraries, such as "java", for good. Throws gc::InputError.
void* open_jdk_library(std::string_view name);

}  // namespace vm
