#include "vm/classfile/format/grammar.h"

#include <array>

#include "vm/classfile/class_file.h"
#include "vm/classfile/descriptor.h"

namespace vm::format {
namespace {

enum CharacterKind : uint8_t {
  kSlash = 1,
  kDelimiter = 2,
  kAngleBracket = 4,
  kNotInIdentifier = 8,
  kNotPlainAscii = 16,
};

// Any character beyond ASCII passes for part of an identifier, though HotSpot asks java.lang.Character.
constexpr std::array<uint8_t, 256> kCharacterKinds = [] {
  std::array<uint8_t, 256> kinds{};
  for (size_t c = 0; c < kinds.size(); ++c) {
    bool in_identifier =
        (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' || c >= 0x80;
    kinds[c] = (in_identifier ? 0 : kNotInIdentifier) | (c == 0 || c >= 0x80 ? kNotPlainAscii : 0);
  }
  kinds['/'] = kSlash;
  for (uint8_t c : {'.', ';', '['}) kinds[c] |= kDelimiter;
  for (uint8_t c : {'<', '>'}) kinds[c] |= kAngleBracket;
  return kinds;
}();

bool has_any(std::string_view text, int wanted) {
  uint8_t kinds = 0;
  for (char c : text) kinds |= kCharacterKinds[static_cast<uint8_t>(c)];
  return (kinds & wanted) != 0;
}

/// Until version 49, names are the identifiers of the Java language.
bool is_name(std::string_view text, uint16_t major_version, int forbidden) {
  if (text.empty()) return false;
  if (major_version >= kJava5) return !has_any(text, forbidden);
  return !has_any(text, forbidden | kNotInIdentifier) && (text.front() < '0' || text.front() > '9');
}

/// The length of the character that begins `text`, or 0 if it is badly encoded.
size_t match_character(std::string_view text, bool may_be_overlong) {
  auto lead = static_cast<uint8_t>(text.front());
  if (lead < 0x80) return lead == 0 ? 0 : 1;
  size_t length = lead < 0xe0 ? 2 : 3;
  if (lead < 0xc0 || lead >= 0xf0 || length > text.size()) return 0;
  uint32_t value = lead & (length == 2 ? 0x1f : 0x0f);
  for (char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    value = value << 6 | (next & 0x3f);
  }
  bool is_shortest = length == 2 ? value == 0 || value >= 0x80 : value >= 0x800;
  return is_shortest || may_be_overlong ? length : 0;
}

}  // namespace

bool Grammar::is_modified_utf8(std::string_view text) const {
  if (!has_any(text, kNotPlainAscii)) return true;
  while (!text.empty()) {
    size_t length = match_character(text, major_version_ < kJava4);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

bool Grammar::is_binary_name(std::string_view text) const {
  return is_name(text, major_version_, kDelimiter) && text.find("//") == std::string_view::npos &&
         (major_version_ < kJava5 || (text.front() != '/' && text.back() != '/'));
}

bool Grammar::is_class_name(std::string_view text) const {
  return text.starts_with('[') ? is_field_descriptor(text) : is_binary_name(text);
}

bool Grammar::is_field_name(std::string_view text) const { return is_name(text, major_version_, kDelimiter | kSlash); }

bool Grammar::is_method_name(std::string_view text) const {
  return text == "<init>" || text == "<clinit>" || is_name(text, major_version_, kDelimiter | kSlash | kAngleBracket);
}

size_t Grammar::match_field_descriptor(std::string_view text) const {
  size_t element = text.find_first_not_of('[');
  if (element > kMaxDimensions) return 0;
  switch (text[element]) {
    case 'Z':
    case 'B':
    case 'C':
    case 'S':
    case 'I':
    case 'J':
    case 'F':
    case 'D':
      return element + 1;
    case 'L': {
      size_t end = text.find(';', element);
      return end != std::string_view::npos && is_binary_name(text.substr(element + 1, end - element - 1)) ? end + 1 : 0;
    }
    default:
      return 0;
  }
}

bool Grammar::is_field_descriptor(std::string_view text) const {
  return !text.empty() && match_field_descriptor(text) == text.size();
}

std::optional<int> Grammar::method_descriptor_slots(std::string_view text) const {
  if (!text.starts_with('(')) return std::nullopt;
  text.remove_prefix(1);
  int slots = 0;
  while (size_t length = match_field_descriptor(text)) {
    slots += slot_count(text.front());
    text.remove_prefix(length);
  }
  if (text == ")V" || (text.starts_with(')') && is_field_descriptor(text.substr(1)))) return slots;
  return std::nullopt;
}

bool Grammar::has_bad_class_name(std::string_view descriptor) const {
  for (size_t end = 0; major_version_ >= kJava5; ++end) {
    size_t start = descriptor.find_first_not_of("()[ZBCSIJFD", end);
    end = descriptor.find(';', start);
    if (end == std::string_view::npos || descriptor[start] != 'L') break;
    if (!is_binary_name(descriptor.substr(start + 1, end - start - 1))) return true;
  }
  return false;
}

}  // namespace vm::format
