#pragma once

#include "vm/classfile/format/pool_checker.h"

namespace vm::format {

/// Checks the predefined attributes (JVMS 4.7). Like HotSpot, it leaves the contents of annotations, signatures and
/// MethodParameters to reflection, and StackMapTable to the verifier.
class AttributeChecker {
 public:
  explicit AttributeChecker(PoolChecker& pool) : pool_(pool), file_(pool.file()) {}

  void check_field(const MemberInfo& field);
  void check_method(const MemberInfo& method, int argument_slots);
  void check_class();
  /// For the class itself, and for each that InnerClasses lists.
  void check_class_access(uint16_t access) const;

 private:
  struct Rule;
  struct Place;
  static const Place kClass, kField, kStaticField, kMethod, kCode, kRecordComponent;

  void check_table(Attributes table, const Place& place);
  void check_class_list(Bytes contents, const char* bad_length, const char* bad_index) const;

  void check_constant_value(Bytes contents);
  void check_code(Bytes contents);
  void check_handlers(ByteReader& in) const;
  void check_line_numbers(Bytes contents);
  void check_local_variables(Bytes contents);
  void check_local_variable_types(Bytes contents);
  void read_variables(Bytes contents, const char* table, std::vector<LocalVariable>& variables);
  void match_variables();
  void check_exceptions(Bytes contents);
  void check_method_parameters(Bytes contents);
  void check_signature(Bytes contents);
  void check_source_file(Bytes contents);
  void check_inner_classes(Bytes contents);
  void check_enclosing_method(Bytes contents);
  void check_bootstrap_methods(Bytes contents);
  void check_nest_host(Bytes contents);
  void check_nest_members(Bytes contents);
  void check_permitted_subclasses(Bytes contents);
  void check_record(Bytes contents);

  PoolChecker& pool_;
  const ClassFile& file_;

  // The member whose attributes are being checked.
  const MemberInfo* member_ = nullptr;
  int argument_slots_ = 0;
  uint16_t max_locals_ = 0;
  uint32_t code_length_ = 0;
  std::vector<LocalVariable> variables_;
  std::vector<LocalVariable> generic_variables_;
};

}  // namespace vm::format
