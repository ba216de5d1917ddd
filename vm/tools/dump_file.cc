#include "vm/tools/dump_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <zlib.h>

#include <cstring>
#include <stdexcept>

namespace vm::tools {

DumpFile::DumpFile(std::string path, int gzip_level) : path_(std::move(path)), holds_back_first_(gzip_level == 0) {
  if (gzip_level < 0 || gzip_level > Z_BEST_COMPRESSION) {
    throw std::runtime_error(fmt::format("Compression level out of range (1-9): {}", gzip_level));
  }
  file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file_) fail("create");
  // In zlib's mode, T is for "transparent".
  std::string mode = gzip_level == 0 ? "wT" : fmt::format("w{}", gzip_level);
  stream_ = gzdopen(fcntl(*file_, F_DUPFD_CLOEXEC, 0), mode.c_str());
}

DumpFile::~DumpFile() {
  if (is_finished_) return;
  gzclose(stream_);
  unlink(path_.c_str());
}

void DumpFile::write(std::string_view bytes) {
  if (bytes.empty()) return;
  if (holds_back_first_ && first_byte_.empty()) {
    first_byte_ = bytes.substr(0, 1);
    write({"\0", 1});
    bytes.remove_prefix(1);
  }
  if (gzfwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail("write");
}

size_t DumpFile::finish() {
  struct stat status{};
  is_finished_ = gzclose(std::exchange(stream_, nullptr)) == Z_OK &&
                 pwrite(*file_, first_byte_.data(), first_byte_.size(), 0) >= 0 && fstat(*file_, &status) == 0 &&
                 close(file_.release()) == 0;
  if (!is_finished_) fail("write");
  return status.st_size;
}

void DumpFile::fail(std::string_view action) const {
  throw std::runtime_error(fmt::format("Unable to {} {}: {}", action, path_, std::strerror(errno)));
}

}  // namespace vm::tools
