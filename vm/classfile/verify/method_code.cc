#include "vm/classfile/verify/method_code.h"

#include "vm/classfile/descriptor.h"

namespace vm::verify {

void MethodCode::open(const MemberInfo& method) {
  method_ = &method;
  body_ = file_.body(method);
  marks_.assign(length(), {});
  for (bci = 0; bci < length();) {
    marks_[bci].instruction = true;
    uint32_t size = instruction_length(body_.bytecode, bci);
    require(size != 0, "Bad instruction");
    bci += size;
  }
  bci = 0;
  for (const ExceptionHandler& entry : body_.handlers) {
    check_boundary(entry.start, "exception table start_pc", entry.start);
    check_boundary(entry.end, "exception table end_pc", entry.end);
    check_boundary(entry.handler, "exception table handler_pc", entry.handler);
    marks_[entry.start].handler_range = true;
  }
  file_.for_each_local_variable(body_, [&](const LocalVariable& variable) {
    check_boundary(variable.start, "local variable table start_pc", variable.start);
    check_boundary(variable.start + variable.length, "local variable table length", variable.length);
  });
}

void MethodCode::check_boundary(uint32_t at, const char* what, uint32_t shown) const {
  if (at != length() && !starts_instruction(at)) malformed(fmt::format("Illegal {} {}", what, shown));
}

void MethodCode::reject(std::string_view message, std::string_view reason) const {
  std::string text =
      fmt::format("{}\nException Details:\n  Location:\n    {}.{}{} @{}\n", message, file_.text(file_.this_class),
                  file_.utf8(method_->name_index), file_.utf8(method_->descriptor_index), bci);
  if (!reason.empty()) text += fmt::format("  Reason:\n    {}\n", reason);
  throw ClassFileFault("java/lang/VerifyError", text);
}

void MethodCode::malformed(std::string_view message) const {
  std::string method = source_signature(file_.text(file_.this_class), file_.utf8(method_->name_index),
                                        file_.utf8(method_->descriptor_index));
  throw ClassFileFault("java/lang/ClassFormatError", fmt::format("{} in method '{}'", message, method));
}

}  // namespace vm::verify
