#include "vm/classfile/descriptor.h"

#include <algorithm>

namespace vm {
namespace {

std::string element_type(std::string_view descriptor) {
  switch (descriptor.front()) {
    case 'Z':
      return "boolean";
    case 'B':
      return "byte";
    case 'C':
      return "char";
    case 'S':
      return "short";
    case 'I':
      return "int";
    case 'J':
      return "long";
    case 'F':
      return "float";
    case 'D':
      return "double";
    case 'V':
      return "void";
    default:
      return dotted(descriptor.substr(1, descriptor.size() - 2));
  }
}

}  // namespace

std::string dotted(std::string_view internal_name) {
  std::string name(internal_name);
  std::replace(name.begin(), name.end(), '/', '.');
  return name;
}

std::string source_type(std::string_view descriptor) {
  size_t dimensions = descriptor.find_first_not_of('[');
  std::string type = element_type(descriptor.substr(dimensions));
  for (size_t i = 0; i < dimensions; ++i) type += "[]";
  return type;
}

std::string source_signature(std::string_view class_name, std::string_view name, std::string_view descriptor) {
  std::string parameters;
  std::string_view result = for_each_parameter(descriptor, [&](std::string_view parameter) {
    if (!parameters.empty()) parameters += ", ";
    parameters += source_type(parameter);
  });
  return source_type(result) + ' ' + dotted(class_name) + '.' + std::string(name) + '(' + parameters + ')';
}

}  // namespace vm
