#pragma once

#include "vm/classfile/class_file.h"

namespace vm {

/// An entry of the InnerClasses attribute.
struct InnerClass {
  uint16_t inner_class;
  uint16_t outer_class;  ///< 0 for a local or anonymous class.
  uint16_t name_index;   ///< 0 for an anonymous class.
  uint16_t access;

  auto operator<=>(const InnerClass&) const = default;
};

/// The entries that reflection goes by. HotSpot ignores them all if one class is listed twice or lies within itself.
std::vector<InnerClass> inner_classes(const ClassFile& file);

/// The entries as the file has them.
std::vector<InnerClass> read_inner_classes(const ClassFile& file);

/// Whether the first irregular entry is an exact repeat, which is an error where the other kinds are not.
bool repeats_inner_class(const ClassFile& file, const std::vector<InnerClass>& entries);

}  // namespace vm
