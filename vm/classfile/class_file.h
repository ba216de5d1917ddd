#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "vm/classfile/symbol.h"

namespace vm {

using Bytes = std::span<const uint8_t>;

/// A fault in a class file. `error_class` is the Java error that reports it, such as "java/lang/VerifyError".
struct ClassFileFault : std::runtime_error {
  ClassFileFault(const char* error, const std::string& message) : std::runtime_error(message), error_class(error) {}
  const char* error_class;
};

/// Major versions, by the release that brought them in.
enum Version : uint16_t {
  kJava1 = 45,
  kJava4 = 48,
  kJava5 = 49,
  kJava6 = 50,
  kJava7 = 51,
  kJava8 = 52,
  kJava9 = 53,
  kJava11 = 55,
  kJava12 = 56,
  kJava16 = 60,
  kJava17 = 61,
};

/// The minor version of a class that uses preview features.
inline constexpr uint16_t kPreviewMinorVersion = 0xffff;

enum Access : uint16_t {
  kPublic = 0x1,
  kPrivate = 0x2,
  kProtected = 0x4,
  kStatic = 0x8,
  kFinal = 0x10,
  kSuper = 0x20,
  kSynchronized = 0x20,
  kVolatile = 0x40,
  kBridge = 0x40,
  kTransient = 0x80,
  kVarargs = 0x80,
  kNative = 0x100,
  kInterface = 0x200,
  kAbstract = 0x400,
  kStrict = 0x800,
  kSynthetic = 0x1000,
  kAnnotation = 0x2000,
  kEnum = 0x4000,
  kModule = 0x8000,
};

enum class Tag : uint8_t {
  unused = 0,
  utf8 = 1,
  integer = 3,
  float32 = 4,
  long64 = 5,
  double64 = 6,
  class_name = 7,
  string = 8,
  field_ref = 9,
  method_ref = 10,
  interface_method_ref = 11,
  name_and_type = 12,
  method_handle = 15,
  method_type = 16,
  dynamic = 17,
  invoke_dynamic = 18,
  module = 19,
  package = 20,
};

inline uint16_t read_u16(const uint8_t* at) { return static_cast<uint16_t>(at[0] << 8 | at[1]); }
inline uint32_t read_u32(const uint8_t* at) { return uint32_t{read_u16(at)} << 16 | read_u16(at + 2); }

/// Reads big-endian numbers in order. Going past the end is a ClassFileFault.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes, const char* truncated = "Truncated class file")
      : rest_(bytes), truncated_(truncated) {}

  Bytes take(size_t count) {
    if (count > rest_.size()) throw_truncated(truncated_);
    Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }
  uint8_t u8() { return take(1)[0]; }
  uint16_t u16() { return read_u16(take(2).data()); }
  uint32_t u32() { return read_u32(take(4).data()); }
  Bytes rest() const { return rest_; }

 private:
  [[noreturn]] static void throw_truncated(const char* message);

  Bytes rest_;
  const char* truncated_;
};

/// The position in ClassFile::bytes() of an attribute table: a count, then the attributes.
enum class Attributes : uint32_t {};

struct NameAndType {
  std::string_view name;
  std::string_view descriptor;
};

struct MemberRef {
  uint16_t class_index;
  std::string_view name;
  std::string_view descriptor;
};

/// A declared field or method.
struct MemberInfo {
  uint16_t access;
  uint16_t name_index;
  uint16_t descriptor_index;
  Attributes attributes;
};

struct ExceptionHandler {
  uint32_t start;
  uint32_t end;
  uint32_t handler;
  uint16_t catch_type;  ///< A class constant, or 0 for any exception.
};

class ClassFile;

/// A method's Code attribute.
struct MethodBody {
  uint16_t max_stack = 0;
  uint16_t max_locals = 0;
  Bytes bytecode;
  std::vector<ExceptionHandler> handlers;
  Attributes attributes{};
  const ClassFile* file = nullptr;  ///< Holds the constants that the bytecode names.
};

/// An entry of a LocalVariableTable or LocalVariableTypeTable attribute.
struct LocalVariable {
  uint16_t start;
  uint16_t length;
  uint16_t name_index;
  uint16_t descriptor_index;
  uint16_t slot;

  static LocalVariable read(ByteReader& in) { return {in.u16(), in.u16(), in.u16(), in.u16(), in.u16()}; }
};

struct BootstrapMethod {
  uint16_t method_handle;
  std::vector<uint16_t> arguments;
};

/// A class file's constants, and the bytes that follow them. Attributes are decoded when they are asked for, since most
/// never are. Text is in modified UTF-8. The accessors trust their indexes: see check_format().
class ClassFile {
 public:
  /// Throws ClassFileFault. `expected_name` is the class that the bytes are meant to define, for the messages.
  explicit ClassFile(Bytes bytes, std::string_view expected_name = "<Unknown>");
  ~ClassFile();
  ClassFile(ClassFile&&) = default;

  /// All that follows the constant pool.
  Bytes bytes() const { return bytes_; }

  uint16_t constant_count() const { return static_cast<uint16_t>(tags_.size()); }
  /// `unused` for index 0, the second half of a long or double, and an index out of range.
  Tag tag(uint32_t index) const { return index < tags_.size() ? tags_[index] : Tag::unused; }
  /// The bytes that follow the tag of a constant that is no text.
  const uint8_t* constant(uint16_t index) const { return constants_[index].data(); }
  Symbol symbol(uint16_t index) const { return std::bit_cast<Symbol>(constants_[index]); }
  std::string_view utf8(uint16_t index) const { return symbol(index); }
  /// The text of a class, string or method-type constant.
  std::string_view text(uint16_t index) const { return utf8(read_u16(constant(index))); }
  /// The bits of an integer, float, long or double constant, zero-extended.
  uint64_t number(uint16_t index) const;
  NameAndType name_and_type(uint16_t index) const;
  /// A field or method constant. For a dynamic constant or call site, `class_index` is the bootstrap method's index.
  MemberRef member_ref(uint16_t index) const;
  BootstrapMethod bootstrap_method(uint16_t index) const;

  /// Calls `use` with the name and contents of each attribute. A name that is no text constant is passed as empty.
  template <class Use>
  void for_each_attribute(Attributes table, Use use) const {
    if (table == Attributes{}) return;
    ByteReader in(bytes().subspan(static_cast<uint32_t>(table)));
    for (int count = in.u16(); count > 0; --count) {
      uint16_t name = in.u16();
      use(tag(name) == Tag::utf8 ? utf8(name) : std::string_view(), in.take(in.u32()));
    }
  }
  /// Steps `in`, which reads a part of this file, over an attribute table.
  Attributes skip_attributes(ByteReader& in) const;
  /// Whether this file's version gives the attribute a meaning. Until then it is ignored, whatever it holds.
  bool defines_attribute(std::string_view name) const;
  /// The first attribute of this name, if the file's version defines it.
  std::optional<Bytes> attribute(Attributes table, std::string_view name) const;
  /// The constant indexes in an attribute that is a count and a list, such as Exceptions or NestMembers.
  std::vector<uint16_t> index_list(Attributes table, std::string_view name) const;
  /// Whether a run-time visible annotation has this descriptor.
  bool has_annotation(Attributes table, std::string_view descriptor) const;
  /// These two are empty for a native or abstract method.
  Bytes bytecode(const MemberInfo& method) const;
  MethodBody body(const MemberInfo& method) const;
  /// Calls `use` with each LocalVariable in the tables of a method.
  template <class Use>
  void for_each_local_variable(const MethodBody& body, Use use) const {
    for_each_attribute(body.attributes, [&](std::string_view name, Bytes table) {
      if (name != "LocalVariableTable") return;
      ByteReader in(table);
      for (int count = in.u16(); count > 0; --count) use(LocalVariable::read(in));
    });
  }
  /// The flags of a class or inner class that this file's version defines or implies.
  uint16_t class_access(uint16_t flags) const;
  /// -1 if the method has no line numbers.
  int line_number(const MethodBody& body, uint32_t bci) const;

  uint16_t minor_version = 0;
  uint16_t major_version = 0;
  uint16_t access = 0;
  uint16_t this_class = 0;
  uint16_t super_class = 0;
  std::vector<uint16_t> interfaces;
  std::vector<MemberInfo> fields;
  std::vector<MemberInfo> methods;
  Attributes attributes{};

 private:
  /// A symbol, or what the file has after the tag. A long or double fills two.
  using Constant = std::array<uint8_t, 4>;

  /// Returns the texts, which are not yet symbols.
  std::vector<std::string_view> read_constants(ByteReader& in, std::string_view expected_name);
  void intern_texts(std::span<const std::string_view> texts);
  void release_texts();
  std::vector<MemberInfo> read_members(ByteReader& in, uint16_t known_access) const;
  void normalize_access(bool mentions_synthetic);
  void index_bootstrap_methods();

  std::vector<uint8_t> bytes_;
  std::vector<Tag> tags_;
  std::vector<Constant> constants_;
  std::vector<uint32_t> bootstrap_methods_;
};

/// The format checks of JVMS 4.8, with HotSpot's errors. After them, every accessor of ClassFile is safe on the indexes
/// that the file itself holds outside bytecode. Throws ClassFileFault.
void check_format(const ClassFile& file, bool preview_enabled);

}  // namespace vm
