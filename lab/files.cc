#include "lab/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "gc/config/input.h"

namespace lab {
namespace {

void write(const std::filesystem::path& file, std::string_view text, std::ios::openmode mode) {
  std::ofstream out(file, mode);
  out << text;
  out.close();
  if (!out) throw gc::InputError(fmt::format("cannot write {}: {}", file.string(), std::strerror(errno)));
}

}  // namespace

void write_file(const std::filesystem::path& file, std::string_view text) {
  std::filesystem::path draft = file.string() + ".part";
  write(draft, text, std::ios::trunc);
  std::filesystem::rename(draft, file);
}

void append_to_file(const std::filesystem::path& file, std::string_view text) { write(file, text, std::ios::app); }

std::string slug(std::string_view name) {
  constexpr size_t kMaxLength = 40;
  std::string text(name.substr(0, kMaxLength));
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; }, '_');
  return text;
}

}  // namespace lab
