#include "vm/jdk/class_loading.h"

#include <algorithm>

#include "vm/core/initialization.h"
#include "vm/core/strings.h"
#include "vm/jdk/mapped_memory.h"

namespace vm {

Class& define_from_native(Loader& loader, const char* name, const jbyte* bytes, jsize length,
                          DefinitionOptions options) {
  if (name != nullptr) options.expected_name = name;
  // The bytes may be a mapped file, and only a copy can be given up half way.
  std::vector<uint8_t> copy(std::max(length, 0));
  access_or_throw([&] { std::copy_n(reinterpret_cast<const uint8_t*>(bytes), copy.size(), copy.data()); });
  return define_class(loader, copy, options);
}

Handle prepared_mirror(Class& type, bool initialized) {
  Handle mirror = type.mirror();
  if (initialized) initialize(type);
  return mirror;
}

std::string internal_name(Handle binary_name) {
  std::string name = to_utf8(binary_name);
  std::ranges::replace(name, '.', '/');
  return name;
}

}  // namespace vm
