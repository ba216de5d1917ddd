#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace vm::format {

/// The forms of text, names and descriptors (JVMS 4.2, 4.3 and 4.4.7) in class files of one version.
class Grammar {
 public:
  explicit Grammar(uint16_t major_version) : major_version_(major_version) {}

  bool is_modified_utf8(std::string_view text) const;
  /// Also true of an array's descriptor.
  bool is_class_name(std::string_view text) const;
  bool is_field_name(std::string_view text) const;
  bool is_method_name(std::string_view text) const;
  bool is_field_descriptor(std::string_view text) const;
  /// The slots that the parameters take, if `text` is a method descriptor.
  std::optional<int> method_descriptor_slots(std::string_view text) const;
  /// Whether a faulty descriptor is so for the common reason: a class name with dots in it, or the like.
  bool has_bad_class_name(std::string_view descriptor) const;

 private:
  bool is_binary_name(std::string_view text) const;
  /// The length of the field descriptor that begins `text`, or 0.
  size_t match_field_descriptor(std::string_view text) const;

  uint16_t major_version_;
};

}  // namespace vm::format
