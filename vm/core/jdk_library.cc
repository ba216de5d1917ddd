#include "vm/core/jdk_library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "gc/config/input.h"
#include "vm/core/runtime.h"

namespace vm {

void* open_jdk_library(std::string_view name) {
  auto path = runtime().options.java_home / "lib" / fmt::format("lib{}.so", name);
  void* library = dlopen(path.c_str(), RTLD_LAZY);
  if (library == nullptr) throw gc::InputError(fmt::format("{}: reinstall that JDK", dlerror()));
  return library;
}

}  // namespace vm
