#pragma once

#include <fmt/core.h>

#include "vm/classfile/class_file.h"
#include "vm/classfile/format/grammar.h"

namespace vm::format {

/// Checks a constant pool, and the uses that the rest of the file makes of it.
class PoolChecker {
 public:
  explicit PoolChecker(const ClassFile& file);

  const ClassFile& file() const { return file_; }
  std::string_view class_name() const { return class_name_; }

  /// Throws a ClassFormatError. In `message`, {class} stands for the name of the class.
  template <class... Arguments>
  [[noreturn, gnu::noinline]] void fail(const char* message, Arguments... arguments) const {
    throw ClassFileFault("java/lang/ClassFormatError",
                         fmt::format(fmt::runtime(message), arguments..., fmt::arg("class", class_name_)));
  }
  template <class... Arguments>
  void require(bool holds, const char* message, Arguments... arguments) const {
    if (!holds) fail(message, arguments...);
  }
  /// `message` is given the index.
  void require_tag(uint16_t index, Tag tag, const char* message) const {
    require(file_.tag(index) == tag, message, index);
  }

  /// Checks every constant. Those that only modules have are left to reject_module_constants().
  void check_constants();
  void reject_module_constants() const;
  /// How many bootstrap methods the constants call for.
  int bootstrap_methods_needed() const { return bootstrap_methods_needed_; }

  // These take the indexes of text constants.
  void check_field_name(uint16_t name);
  void check_method_name(uint16_t name);
  void check_field_descriptor(uint16_t name, uint16_t descriptor);
  /// Returns the slots that the parameters take.
  int check_method_descriptor(std::string_view name, uint16_t descriptor);

 private:
  /// The roles in which a text has passed, so that a text is scanned once however often it is used.
  struct Passed {
    bool class_name : 1;
    bool field_name : 1;
    bool method_name : 1;
    bool field_descriptor : 1;
    bool method_descriptor : 1;
    int parameter_slots : 24;
  };

  [[noreturn]] void fail_descriptor(std::string_view role, std::string_view name, std::string_view descriptor) const;
  uint16_t first_of(uint16_t index) const { return read_u16(file_.constant(index)); }
  uint16_t second_of(uint16_t index) const { return read_u16(file_.constant(index) + 2); }
  void check_encoding(uint16_t index);
  void check_references(uint16_t index);
  void check_method_handle_kind(uint16_t index) const;
  void check_texts(uint16_t index);
  void check_name_and_type(uint16_t index);
  void check_member_ref(uint16_t index) const;
  void check_method_handle_name(uint16_t index) const;

  const ClassFile& file_;
  Grammar grammar_;
  std::string_view class_name_ = "<Unknown>";
  std::vector<Passed> passed_;
  int bootstrap_methods_needed_ = 0;
  Tag module_constant_ = Tag::unused;
};

}  // namespace vm::format
