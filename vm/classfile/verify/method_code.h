#pragma once

#include <fmt/core.h>

#include "vm/classfile/bytecode.h"

namespace vm::verify {

/// The method under test: where its instructions begin, and which of them a fault is blamed on.
class MethodCode {
 public:
  explicit MethodCode(const ClassFile& file) : file_(file) {}

  /// Turns to another method, and checks that its instructions are whole and its tables point at them.
  void open(const MemberInfo& method);

  const MethodBody& body() const { return body_; }
  uint32_t length() const { return static_cast<uint32_t>(body_.bytecode.size()); }
  bool starts_instruction(uint32_t at) const { return at < length() && marks_[at].instruction; }
  bool starts_handler_range(uint32_t at) const { return marks_[at].handler_range; }

  /// Throws a VerifyError at `bci`.
  [[noreturn]] void reject(std::string_view message, std::string_view reason = {}) const;
  template <class... Arguments>
  void require(bool holds, const char* message, Arguments... arguments) const {
    if (!holds) [[unlikely]]
      reject_formatted(message, arguments...);
  }
  /// Throws a ClassFormatError, as HotSpot does for the faults of tables that only its verifier finds.
  [[noreturn]] void malformed(std::string_view message) const;

  uint32_t bci = 0;

 private:
  struct Marks {
    bool instruction : 1;
    bool handler_range : 1;
  };

  template <class... Arguments>
  [[noreturn, gnu::noinline]] void reject_formatted(const char* message, Arguments... arguments) const {
    reject(fmt::format(fmt::runtime(message), arguments...));
  }
  void check_boundary(uint32_t at, const char* what, uint32_t shown) const;

  const ClassFile& file_;
  const MemberInfo* method_ = nullptr;
  MethodBody body_;
  std::vector<Marks> marks_;
};

}  // namespace vm::verify
