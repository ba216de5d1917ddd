#include "lab/recordings/input_file.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cstring>

#include "gc/config/input.h"

namespace lab {
namespace {

constexpr size_t kPieceBytes = 64 << 10;
/// Of a longer line only the end is kept, since a VM's words come after the program's.
constexpr size_t kMaxLineBytes = 1 << 20;

/// A terminal's codes are ESC, "[" or "(", parameters, and a letter.
void remove_colour_codes(std::string& line) {
  auto kept = line.begin();
  for (auto next = line.begin(); next != line.end();) {
    if (*next != '\x1b') {
      *kept++ = *next++;
      continue;
    }
    ++next;
    if (next != line.end() && *next == '[') ++next;
    next = std::find_if(next, line.end(), [](char byte) { return byte >= '@'; });
    if (next != line.end()) ++next;
  }
  line.erase(kept, line.end());
}

std::string_view cleaned(std::string& line) {
  if (line.find('\x1b') != std::string::npos) remove_colour_codes(line);
  // As in a log that was copied from a web page.
  if (line.find('\xc2') != std::string::npos) boost::replace_all(line, "\u00a0", " ");
  // Truncating a log under a running VM leaves a hole.
  if (line.find('\0') != std::string::npos) std::erase(line, '\0');
  return std::string_view(line).substr(line.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : path_(path), file_(gzopen(path.c_str(), "rb"), gzclose), buffer_(kPieceBytes) {
  if (!file_) throw gc::InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
}

std::string_view InputFile::read() {
  int length = gzread(file_.get(), buffer_.data(), buffer_.size());
  if (length > 0) return {buffer_.data(), static_cast<size_t>(length)};
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_OK) return {};
  const char* cause = error == Z_BUF_ERROR ? "its compressed data are cut short" : "its compressed data are damaged";
  throw gc::InputError(
      fmt::format("cannot read {}: {}", path_.string(), error == Z_ERRNO ? std::strerror(errno) : cause));
}

void InputFile::require_text(std::string_view head) const {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kArchives = {
      {{"PK\3\4", "zip"}, {"BZh", "bzip2"}, {"\xfd\x37zXZ", "xz"}, {"\x28\xb5\x2f\xfd", "zstd"}}};
  constexpr size_t kTarMark = 257;
  std::string_view archive = head.find("ustar") == kTarMark ? "tar" : "";
  for (auto [mark, name] : kArchives) {
    if (head.starts_with(mark)) archive = name;
  }
  if (!archive.empty()) throw gc::InputError(fmt::format("{} is a {} file; unpack it first", path_.string(), archive));
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff") ||
      (head.size() > 1 && (head[0] == '\0') != (head[1] == '\0'))) {
    throw gc::InputError(path_.string() + ":1: this is UTF-16, as PowerShell's > writes it; save the file as UTF-8");
  }
}

void InputFile::for_each_line(const std::function<void(std::string_view, size_t)>& take) {
  std::string line;
  size_t number = 1;
  auto end_line = [&] {
    std::string_view rest = cleaned(line);
    for (size_t end = 0; !rest.empty(); rest.remove_prefix(std::min(end + 1, rest.size()))) {
      end = std::min(rest.find('\r'), rest.size());
      take(rest.substr(0, rest.substr(0, end).find_last_not_of(" \t") + 1), number);
    }
    line.clear();
  };
  std::string_view piece = read();
  require_text(piece);
  for (; !piece.empty(); piece = read()) {
    for (size_t end = 0; (end = piece.find('\n')) != std::string_view::npos; piece.remove_prefix(end + 1), number++) {
      line += piece.substr(0, end);
      end_line();
    }
    // Lines may end with a carriage return alone.
    if (size_t end = piece.rfind('\r'); end != std::string_view::npos) {
      line += piece.substr(0, end);
      end_line();
      piece.remove_prefix(end + 1);
    }
    if (line.size() > kMaxLineBytes) line.erase(0, line.size() - kPieceBytes);
    line += piece;
  }
  end_line();
}

}  // namespace lab
