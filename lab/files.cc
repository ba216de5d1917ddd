#include "lab/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/crc.hpp>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "gc/config/input.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kEcmaPolynomial = 0x42f0e1eba9ea3693;
using Crc64 = boost::crc_optimal<64, kEcmaPolynomial, ~uint64_t{0}, ~uint64_t{0}, true, true>;

/// Returns the error, if there is one.
std::error_code write(const fs::path& file, const Writer& writer, std::ios::openmode mode) {
  std::ofstream out(file, mode);
  if (out) writer(out);
  out.close();
  return {out ? 0 : errno, std::generic_category()};
}

void require_written(const fs::path& file, std::error_code error) {
  if (error) throw gc::InputError(fmt::format("cannot write {}: {}", file.string(), error.message()));
}

}  // namespace

void write_file(const fs::path& file, std::string_view text) {
  write_file(file, [&](std::ostream& out) { out << text; });
}

void write_file(const fs::path& file, const Writer& writer) {
  std::error_code error;
  // Renaming would put a plain file in the place of a device, a pipe, or a link such as /dev/stdout.
  if (fs::file_status kind = fs::symlink_status(file, error); fs::exists(kind) && !fs::is_regular_file(kind)) {
    return require_written(file, write(file, writer, std::ios::trunc));
  }
  // A name that is no file of the user's, and no other writer's draft.
  fs::path draft = file.parent_path() / fmt::format(".gclab-{:08x}.part", std::random_device()());
  const std::unique_ptr<fs::path, void (*)(fs::path*)> removal(&draft, [](fs::path* path) { unlink(path->c_str()); });
  error = write(draft, writer, std::ios::trunc);
  if (!error) fs::rename(draft, file, error);
  require_written(file, error);
}

void append_to_file(const fs::path& file, std::string_view text) {
  uintmax_t size = fs::file_size(file);
  std::error_code error = write(file, [&](std::ostream& out) { out << text; }, std::ios::app);
  if (error) fs::resize_file(file, size);
  require_written(file, error);
}

std::string digest(std::string_view text) {
  Crc64 crc;
  crc.process_bytes(text.data(), text.size());
  return fmt::format("{:016x}", crc.checksum());
}

std::string digest_of_file(const fs::path& file) {
  Crc64 crc;
  std::ifstream in(file, std::ios::binary);
  std::array<char, 1 << 16> block;
  while (in.read(block.data(), block.size()).gcount() > 0) crc.process_bytes(block.data(), in.gcount());
  return fmt::format("{:016x}", crc.checksum());
}

std::string stamp_of(const fs::path& file) {
  struct stat status = {};
  stat(file.c_str(), &status);
  return fmt::format("{} {} {} {}.{}", status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

FolderLock::FolderLock(const fs::path& folder, Mode mode) {
  fs::create_directories(folder);
  // A file, because NFS locks only what is open for writing.
  descriptor_ = open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0)
    throw gc::InputError(fmt::format("cannot write in {}: {}", folder.string(), std::strerror(errno)));
  // Some cluster file systems have no locks at all.
  is_held_ = flock(descriptor_, (mode == kShared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

FolderLock::~FolderLock() { close(descriptor_); }

std::string as_utf8(const std::string& text) {
  using Json = nlohmann::json;
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::string slug(std::string_view name) {
  constexpr size_t kMaxLength = 40;
  std::string text(name.substr(0, kMaxLength));
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; }, '_');
  return text;
}

}  // namespace lab
