#pragma once

#include "vm/classfile/class_file.h"

namespace vm {

/// What the verifier asks about classes, by internal name, as the loader of the class under test sees them.
/// An answer may load a class, and may throw anything.
class ClassHierarchy {
 public:
  virtual bool is_interface(std::string_view name) = 0;
  /// Whether `name` is `ancestor` or extends it. Neither is an array.
  virtual bool is_subclass(std::string_view name, std::string_view ancestor) = 0;
  /// Whether `name` is a superclass of the class under test. Loads nothing.
  virtual bool is_own_superclass(std::string_view name) = 0;
  /// Whether the field or method that resolves from `name` is protected, and declared in another run-time package.
  virtual bool is_protected_elsewhere(std::string_view name, const NameAndType& member) = 0;

 protected:
  ~ClassHierarchy() = default;
};

/// Checks the methods of a well-formed class of version 50 or later against their stack maps (JVMS 4.9 and 4.10.1).
/// Throws ClassFileFault.
void verify_stack_maps(const ClassFile& file, ClassHierarchy& hierarchy);

}  // namespace vm
