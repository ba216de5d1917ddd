#include "gc/config/text_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <cstring>
#include <fstream>

#include "gc/config/input.h"

namespace gc {
namespace {

void require_utf8(const std::string& text, const std::string& path) {
  namespace utf = boost::locale::utf;
  if (text.find('\0') != std::string::npos) {
    throw InputError(path + ": this has NUL bytes, as UTF-16 does; save the file as UTF-8");
  }
  for (auto next = text.begin(); next != text.end();) {
    auto start = next;
    if (utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, text.end()))) continue;
    throw InputError(fmt::format("{}:{}: this is not UTF-8; save the file as UTF-8", path,
                                 std::count(text.begin(), start, '\n') + 1));
  }
}

}  // namespace

std::string read_text_file(const std::string& path, size_t max_bytes) {
  std::ifstream stream(path, std::ios::binary);
  std::string text;
  for (std::array<char, 4096> piece{}; stream && text.size() <= max_bytes;) {
    stream.read(piece.data(), piece.size());
    text.append(piece.data(), stream.gcount());
  }
  if (text.size() > max_bytes)
    throw InputError(fmt::format("{}: larger than the limit of {} MB", path, max_bytes >> 20));
  if (!stream.eof()) throw InputError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  require_utf8(text, path);
  return text;
}

}  // namespace gc
