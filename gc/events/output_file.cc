#include "gc/events/output_file.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "gc/config/input.h"

namespace gc {
namespace {

/// As opposed to a device or a pipe, which has no contents to lose.
bool is_regular(const std::string& path) {
  std::error_code ignored;
  return !path.starts_with("/dev/std") && std::filesystem::is_regular_file(path, ignored);
}

}  // namespace

OutputFile::OutputFile(const std::string& path, std::string_view purpose)
    : stream_(nullptr, std::fclose), path_(path), name_(fmt::format("the {} file {}", purpose, path)) {
  stream_.reset(std::fopen(path.c_str(), "ae"));
  if (!stream_) error_ = errno;
  check();
}

OutputFile::OutputFile(std::FILE* stream, std::string name) : stream_(stream, std::fflush), name_(std::move(name)) {}

void OutputFile::require_distinct_from(const OutputFile& other) const {
  std::error_code ignored;
  if (is_regular(path_) && std::filesystem::equivalent(path_, other.path_, ignored)) {
    throw InputError(fmt::format("{} is also {}; give each a file of its own", name_, other.name_));
  }
}

void OutputFile::truncate() {
  std::error_code failure;
  if (is_regular(path_)) std::filesystem::resize_file(path_, 0, failure);
  error_ = failure.value();
  check();
}

void OutputFile::write(std::string_view text) {
  bool written =
      std::fwrite(text.data(), 1, text.size(), stream_.get()) == text.size() && std::fflush(stream_.get()) == 0;
  // A reader that has had enough, such as `head`, is no fault.
  if (!written && errno != EPIPE) error_ = errno;
}

void OutputFile::check() const {
  if (error_ != 0) throw InputError(fmt::format("cannot write {}: {}", name_, std::strerror(error_)));
}

}  // namespace gc
