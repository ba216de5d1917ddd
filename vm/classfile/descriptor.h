#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vm {

inline constexpr size_t kMaxDimensions = 255;

/// The length of the valid field descriptor that begins `text`.
inline size_t descriptor_length(std::string_view text) {
  size_t element = text.find_first_not_of('[');
  return (text[element] == 'L' ? text.find(';', element) : element) + 1;
}

/// Calls `use` with the descriptor of each parameter, and returns that of the result.
template <class Use>
std::string_view for_each_parameter(std::string_view method_descriptor, Use use) {
  std::string_view rest = method_descriptor.substr(1);
  while (rest.front() != ')') {
    size_t length = descriptor_length(rest);
    use(rest.substr(0, length));
    rest.remove_prefix(length);
  }
  return rest.substr(1);
}

inline std::string_view result_descriptor(std::string_view method_descriptor) {
  return for_each_parameter(method_descriptor, [](std::string_view) {});
}

/// One of ZBCSIJFDV, or L for any reference.
inline char basic_type(std::string_view descriptor) { return descriptor.front() == '[' ? 'L' : descriptor.front(); }

/// Whether the type takes two locals, and two places on the operand stack.
constexpr bool is_wide(char type) { return type == 'J' || type == 'D'; }

/// The places that a value of this type takes on the operand stack: none for V.
constexpr int slot_count(char type) { return type == 'V' ? 0 : 1 + static_cast<int>(is_wide(type)); }

/// The places that a method's parameters take, without the receiver.
inline int parameter_slots(std::string_view method_descriptor) {
  int slots = 0;
  for_each_parameter(method_descriptor, [&](std::string_view parameter) { slots += slot_count(parameter.front()); });
  return slots;
}

/// "java.lang.String" for "java/lang/String".
std::string dotted(std::string_view internal_name);
/// "int[]" for "[I".
std::string source_type(std::string_view descriptor);
/// "void a.B.run(int, java.lang.String)", as error messages name a method.
std::string source_signature(std::string_view class_name, std::string_view name, std::string_view descriptor);

}  // namespace vm
