#include "gc/output/output_file.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "gc/config/input.h"

namespace gc {

OutputFile::OutputFile(const std::string& path, std::string_view purpose)
    : stream_(nullptr, std::fclose), path_(path), name_(fmt::format("the {} file {}", purpose, path)) {
  stream_.reset(std::fopen(path.c_str(), "ae"));
  if (!stream_) error_ = errno;
  check();
}

OutputFile::OutputFile(std::FILE* stream, std::string name) : stream_(stream, std::fflush), name_(std::move(name)) {}

bool OutputFile::is_regular() const {
  std::error_code ignored;
  bool names_a_stream = path_.starts_with("/dev/std") || path_.starts_with("/dev/fd/") || path_.starts_with("/proc/");
  return !names_a_stream && std::filesystem::is_regular_file(path_, ignored);
}

void OutputFile::require_distinct_from(const OutputFile& other) const {
  std::error_code ignored;
  if (is_regular() && std::filesystem::equivalent(path_, other.path_, ignored)) {
    throw InputError(fmt::format("{} is also {}; give each a file of its own", name_, other.name_));
  }
}

void OutputFile::truncate() {
  std::error_code failure;
  if (is_regular()) std::filesystem::resize_file(path_, 0, failure);
  error_ = failure.value();
  check();
}

void OutputFile::set_aside(const std::string& new_path) {
  if (error_ != 0) return;
  // A file that someone has deleted needs no new name.
  bool is_gone = std::rename(path_.c_str(), new_path.c_str()) == 0 || errno == ENOENT;
  if (is_gone) stream_.reset(std::fopen(path_.c_str(), "ae"));
  if (!is_gone || !stream_) error_ = errno;
}

void OutputFile::write(std::string_view text) {
  if (error_ != 0) return;
  bool written =
      std::fwrite(text.data(), 1, text.size(), stream_.get()) == text.size() && std::fflush(stream_.get()) == 0;
  // A reader that has had enough, such as `head`, is no fault.
  if (!written && errno != EPIPE) error_ = errno;
  // The stream's other users would report it again.
  if (!written) std::clearerr(stream_.get());
}

void OutputFile::check() const {
  if (error_ != 0) throw InputError(fmt::format("cannot write {}: {}", name_, std::strerror(error_)));
}

}  // namespace gc
