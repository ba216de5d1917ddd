#pragma once

#include "vm/core/loader.h"

namespace vm {

struct DefinitionOptions {
  std::string_view expected_name{};  ///< Empty to accept any. A hidden class takes this name.
  Handle protection_domain{};
  bool hidden = false;
  bool weak = false;
  Class* nest_host = nullptr;  ///< For a hidden class that joins a nest.
  Handle class_data{};
  std::string_view source{};  ///< Where the bytes came from, for the log.
  bool may_exist = false;     ///< Whether to return a class that another thread has defined first.
};

/// Derives a class from its class file (JVMS 5.3.5), which must not lie in the heap. Leaves a handle to its mirror in
/// the caller's scope.
Class& define_class(Loader& loader, Bytes bytes, const DefinitionOptions& options);

Class& define_array_class(Class& component);

/// Loads java.lang.Object and java.lang.Class, which need each other, and makes the primitive types.
void define_first_classes();

}  // namespace vm
