#pragma once

#include <filesystem>
#include <functional>
#include <type_traits>

#include "vm/classfile/bytecode.h"
#include "vm/classfile/verifier.h"

namespace vm::test {

using Blob = std::vector<uint8_t>;
using Blobs = std::vector<Blob>;

/// Joins blobs and single bytes.
template <class... Parts>
Blob join(const Parts&... parts) {
  Blob blob;
  [[maybe_unused]] auto add = [&]<class Part>(const Part& part) {
    if constexpr (std::is_same_v<Part, Blob>) {
      blob.insert(blob.end(), part.begin(), part.end());
    } else {
      blob.push_back(static_cast<uint8_t>(part));
    }
  };
  (add(parts), ...);
  return blob;
}
Blob u16(size_t value);
Blob u32(int64_t value);
/// A count, then the entries.
Blob table(const Blobs& entries);
Blob read_file(const std::filesystem::path& path);

struct Code {
  Blob bytecode = join(Bytecode::return_);
  Blobs frames = {};
  Blobs handlers = {};
  Blobs attributes = {};
  uint16_t max_stack = 6;
  uint16_t max_locals = 4;
};

/// Assembles a class named Made. The functions that add a constant return its index.
class ClassBuilder {
 public:
  Blob constant(const Blob& entry);
  Blob utf8(std::string_view text);
  Blob type(std::string_view name) { return constant(join(Tag::class_name, utf8(name))); }
  Blob name_and_type(std::string_view name, std::string_view descriptor);
  /// A field or method constant, as the descriptor says.
  Blob member(std::string_view holder, std::string_view name, std::string_view descriptor);
  Blob interface_method(std::string_view holder, std::string_view name, std::string_view descriptor);
  Blob method_handle();

  Blob attribute(std::string_view name, const Blob& contents);
  Blob code(Code code);
  void add_attribute(std::string_view name, const Blob& contents) { attributes_.push_back(attribute(name, contents)); }
  void add_field(int flags, std::string_view name, std::string_view descriptor, const Blobs& attributes = {});
  void add_method(int flags, std::string_view name, std::string_view descriptor, const Blobs& attributes = {});
  /// Adds a static method named run.
  void add_run(std::string_view descriptor, const Code& body) { add_method(kStatic, "run", descriptor, {code(body)}); }
  void add_constructor(const Code& body) { add_method(kPublic, "<init>", "()V", {code(body)}); }

  Blob build() const;

 private:
  Blobs constants_;
  Blobs fields_;
  Blobs methods_;
  Blobs attributes_;

 public:
  int major = kJava17;
  int minor = 0;
  int access = kPublic;
  Blob this_class = type("Made");
  Blob super_class = type("java/lang/Object");
  Blobs interfaces;
};

/// The classes of java.base, as one class under test sees them. A class that is not there is a NoClassDefFoundError.
class JdkHierarchy final : public ClassHierarchy {
 public:
  explicit JdkHierarchy(const ClassFile& tested) : tested_(tested) {}

  bool is_interface(std::string_view name) override;
  bool is_subclass(std::string_view name, std::string_view ancestor) override;
  bool is_own_superclass(std::string_view name) override;
  bool is_protected_elsewhere(std::string_view name, const NameAndType& member) override;

 private:
  const ClassFile& find(std::string_view name) const;
  /// The class and its superclasses.
  std::vector<const ClassFile*> lineage(std::string_view name) const;

  const ClassFile& tested_;
};

/// "accepted", or the error and its message, from reading, checking and verifying a class.
std::string verdict(const Blob& bytes);

/// Makes a class that has one fault if `bad`, and none otherwise.
using Twins = std::function<void(ClassBuilder& made, bool bad)>;

/// Expects that the valid twin is accepted, and that the verdict on the other begins with `error` and has `words` in
/// it.
void expect_fault(std::string_view error, std::string_view words, const Twins& twins);

}  // namespace vm::test
