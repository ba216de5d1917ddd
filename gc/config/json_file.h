#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "gc/config/input.h"

namespace gc {

/// A value in a JSON file that a user wrote. It knows its place, so each accessor throws an InputError like
/// `my.json:3:12: "runs" must be from 1 to 1000, not 0`. A value keeps its whole file alive, and is cheap to copy.
/// Keys and choices match as names.h says, and a number, true or false may stand in quotes.
class JsonValue {
 public:
  /// Accepts a byte order mark, CRLF and comments. Refuses repeated keys, and what is past docs/limits.md.
  static JsonValue read_file(const std::string& path);
  static JsonValue parse(std::string text, const std::string& file_name);

  bool is_null() const;
  bool is_bool() const;
  bool is_number() const;
  bool is_string() const;
  bool is_array() const;
  bool is_object() const;

  bool as_bool() const;
  double as_number(double min, double max) const;
  int64_t as_integer(int64_t min, int64_t max) const;
  /// A number of bytes, or a string for parse_size.
  size_t as_size() const;
  const std::string& as_string() const;
  /// One of `choices`, as it is spelt there. `noun` says what they are, as in `unknown collector "g2"`.
  std::string as_choice(std::string_view noun, const std::vector<std::string>& choices) const;

  /// The elements of an array.
  std::vector<JsonValue> items() const;
  /// The members of an object, in the file's order.
  std::vector<JsonValue> members() const;
  /// The name of a member, as the file spells it.
  const std::string& key() const;
  std::optional<JsonValue> find(std::string_view key) const;
  /// A member that must be there.
  JsonValue at(std::string_view key) const;
  /// Refuses any other key in this object but a file's "$schema", and suggests the nearest. Call it before at().
  void allow_keys(const std::vector<std::string>& keys, std::string_view noun = "key") const;

  /// This value as plain JSON.
  std::string dump() const;
  /// As in "my.json:3:12".
  std::string place() const;
  /// Throws an InputError of the place and `message`.
  [[noreturn]] void fail(std::string_view message) const;

 private:
  struct Node;
  struct File;
  class Reader;

  JsonValue(std::shared_ptr<const File> file, const Node& node) : file_(std::move(file)), node_(&node) {}
  void require(bool holds, std::string_view expected) const;
  std::vector<JsonValue> children() const;

  std::shared_ptr<const File> file_;
  const Node* node_;
};

}  // namespace gc
