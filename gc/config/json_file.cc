#include "gc/config/json_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

namespace gc {

using Json = nlohmann::json;

struct JsonValue::Node {
  Json value;  ///< Empty for an array or object, whose contents are `children`.
  std::string key;
  size_t offset = 0;
  size_t key_offset = 0;
  std::vector<Node> children;
};

struct JsonValue::File {
  std::string name;
  std::string text;
  Node root;

  std::string place(size_t offset) const {
    std::string_view before = std::string_view(text).substr(0, offset);
    std::string_view line = before.substr(before.rfind('\n') + 1);
    auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
    return fmt::format("{}:{}:{}", name, std::ranges::count(before, '\n') + 1,
                       std::ranges::count_if(line, starts_character) + 1);
  }

  [[noreturn]] void fail(size_t offset, std::string_view message) const {
    throw InputError(fmt::format("{}: {}", place(offset), message));
  }
};

/// Builds the nodes from the parser's events. The parser gives no positions, so they come from its input stream.
class JsonValue::Reader final : public nlohmann::json_sax<Json> {
 public:
  explicit Reader(File& file) : file_(file), stream_(file.text) {}

  void read() { Json::sax_parse(stream_, this, Json::input_format_t::json, true, /*ignore_comments=*/true); }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(int64_t value) override { return add(value); }
  bool number_unsigned(uint64_t value) override { return add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(size_t /*size*/) override { return add(Json::object()); }
  bool start_array(size_t /*size*/) override { return add(Json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& key) override {
    key_offset_ = take_token();
    key_ = key;
    if (!open_.back().keys.insert(key).second) {
      file_.fail(key_offset_, fmt::format(R"(the key "{}" is repeated; keep one)", key));
    }
    return true;
  }

  bool parse_error(size_t position, const std::string& token, const Json::exception& error) override {
    std::string_view reason = error.what();
    size_t dash = reason.find(" - ");
    reason.remove_prefix(dash != std::string_view::npos ? dash + 3 : reason.find("] ") + 2);
    size_t comma = file_.text.find_last_not_of(" \t\r\n", position - 2);
    if ((token.ends_with('}') || token.ends_with(']')) && comma != std::string::npos && file_.text[comma] == ',') {
      file_.fail(comma, "malformed JSON: remove this comma, which nothing follows");
    }
    file_.fail(position - 1, fmt::format("malformed JSON: {}", reason));
  }

 private:
  static constexpr size_t kMaxDepth = 64;

  struct Open {
    Node* node;
    std::set<std::string> keys;
  };

  /// Where the token that the parser has just read began.
  size_t take_token(bool read_one_past = false) {
    const std::string& text = file_.text;
    size_t start = text.find_first_not_of(" \t\r\n,:", token_end_);
    while (text[start] == '/') {
      start = text[start + 1] == '/' ? text.find_first_of("\r\n", start) : text.find("*/", start + 2) + 2;
      start = text.find_first_not_of(" \t\r\n,:", start);
    }
    token_end_ = stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in) - std::streamoff(read_one_past);
    return start;
  }

  bool add(Json value) {
    Node& node = open_.empty() ? file_.root : open_.back().node->children.emplace_back();
    node.offset = take_token(value.is_number());
    node.value = std::move(value);
    node.key = std::exchange(key_, "");
    node.key_offset = key_offset_;
    if (node.value.is_structured()) open_.push_back({&node, {}});
    if (open_.size() > kMaxDepth) file_.fail(node.offset, fmt::format("nested more than {} deep", kMaxDepth));
    return true;
  }

  bool close() {
    take_token();
    open_.pop_back();
    return true;
  }

  File& file_;
  std::istringstream stream_;
  std::vector<Open> open_;
  std::string key_;
  size_t key_offset_ = 0;
  size_t token_end_ = 0;
};

JsonValue JsonValue::read_file(const std::string& path) {
  constexpr size_t kMaxBytes = 16 << 20;
  std::ifstream stream(path, std::ios::binary);
  std::string text;
  for (std::array<char, 4096> piece{}; stream && text.size() <= kMaxBytes;) {
    stream.read(piece.data(), piece.size());
    text.append(piece.data(), stream.gcount());
  }
  if (text.size() > kMaxBytes) throw InputError(fmt::format("{}: larger than the limit of 16 MB", path));
  if (!stream.eof()) throw InputError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  return parse(std::move(text), path);
}

JsonValue JsonValue::parse(std::string text, const std::string& file_name) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  auto file = std::make_shared<File>();
  file->name = file_name;
  file->text = std::move(text);
  // The parser takes a NUL for the end of the input.
  if (size_t nul = file->text.find('\0'); nul != std::string::npos) {
    file->fail(nul, "a NUL byte, as in UTF-16; save the file as UTF-8");
  }
  Reader(*file).read();
  return {file, file->root};
}

bool JsonValue::is_null() const { return node_->value.is_null(); }
bool JsonValue::is_bool() const { return node_->value.is_boolean(); }
bool JsonValue::is_number() const { return node_->value.is_number(); }
bool JsonValue::is_string() const { return node_->value.is_string(); }
bool JsonValue::is_array() const { return node_->value.is_array(); }
bool JsonValue::is_object() const { return node_->value.is_object(); }

void JsonValue::require(bool holds, std::string_view expected) const {
  if (holds) return;
  std::string subject = key().empty() ? "this" : '"' + key() + '"';
  std::string found = is_object() ? "an object" : is_array() ? "a list" : dump();
  fail(fmt::format("{} must be {}, not {}", subject, expected, found));
}

bool JsonValue::as_bool() const {
  require(is_bool(), "true or false");
  return node_->value.get<bool>();
}

double JsonValue::as_number(double min, double max) const {
  require(is_number(), "a number");
  auto number = node_->value.get<double>();
  require(number >= min && number <= max, fmt::format("from {} to {}", min, max));
  return number;
}

int64_t JsonValue::as_integer(int64_t min, int64_t max) const {
  const Json& value = node_->value;
  require(is_number() && std::trunc(value.get<double>()) == value.get<double>(), "a whole number");
  bool fits = value.is_number_unsigned() ? value.get<uint64_t>() <= INT64_MAX
                                         : value.is_number_integer() || std::abs(value.get<double>()) < 0x1p63;
  require(fits && value.get<int64_t>() >= min && value.get<int64_t>() <= max, fmt::format("from {} to {}", min, max));
  return value.get<int64_t>();
}

size_t JsonValue::as_size() const {
  require(is_number() || is_string(), R"(a size, like "64m")");
  return is_number() ? as_integer(0, int64_t{1} << 53) : parse_size(as_string(), place());
}

const std::string& JsonValue::as_string() const {
  require(is_string(), "a string in double quotes");
  return node_->value.get_ref<const std::string&>();
}

const std::string& JsonValue::as_choice(std::string_view noun, const std::vector<std::string>& choices) const {
  if (std::ranges::count(choices, as_string()) == 0) fail(unknown_choice(noun, as_string(), choices));
  return as_string();
}

std::vector<JsonValue> JsonValue::children() const {
  std::vector<JsonValue> result;
  result.reserve(node_->children.size());
  for (const Node& child : node_->children) result.push_back({file_, child});
  return result;
}

std::vector<JsonValue> JsonValue::items() const {
  require(is_array(), "a list in [ ]");
  return children();
}

std::vector<JsonValue> JsonValue::members() const {
  require(is_object(), "an object in { }");
  return children();
}

const std::string& JsonValue::key() const { return node_->key; }

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  for (const JsonValue& member : members()) {
    if (member.key() == key) return member;
  }
  return std::nullopt;
}

JsonValue JsonValue::at(std::string_view key) const {
  std::optional<JsonValue> member = find(key);
  if (!member) fail(fmt::format(R"(the key "{}" is missing)", key));
  return *member;
}

void JsonValue::allow_keys(const std::vector<std::string>& keys, std::string_view noun) const {
  for (const JsonValue& member : members()) {
    if (std::ranges::count(keys, member.key()) == 0) {
      file_->fail(member.node_->key_offset, unknown_choice(noun, member.key(), keys));
    }
  }
}

std::string JsonValue::dump() const {
  if (!node_->value.is_structured()) return node_->value.dump();
  std::vector<std::string> parts;
  for (const JsonValue& child : children()) {
    parts.push_back((is_object() ? Json(child.key()).dump() + ":" : "") + child.dump());
  }
  return is_object() ? fmt::format("{{{}}}", fmt::join(parts, ",")) : fmt::format("[{}]", fmt::join(parts, ","));
}

std::string JsonValue::place() const { return file_->place(node_->offset); }

void JsonValue::fail(std::string_view message) const { file_->fail(node_->offset, message); }

}  // namespace gc
