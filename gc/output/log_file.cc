#include "gc/output/log_file.h"

#include <fmt/chrono.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <filesystem>

namespace gc {
namespace {

OutputFile open(const std::string& destination) {
  if (destination == "stdout") return {stdout, "standard output"};
  if (destination == "stderr") return {stderr, "standard error"};
  std::string path = destination.substr(LogOutput::kFilePrefix.size());
  boost::replace_first(path, "%p", std::to_string(getpid()));
  boost::replace_first(path, "%t", fmt::format("{:%Y-%m-%d_%H-%M-%S}", fmt::localtime(std::time(nullptr))));
  return {path, "log"};
}

}  // namespace

LogFile::LogFile(const LogOutput& output)
    : file_(open(output.destination)),
      file_count_(file_.is_regular() ? output.file_count : 0),
      file_bytes_(output.file_bytes) {}

void LogFile::begin() {
  std::error_code ignored;
  if (file_count_ == 0) return file_.truncate();
  if (std::filesystem::file_size(file_.path(), ignored) != 0) rotate();
  file_.check();
}

void LogFile::write(std::string_view text) {
  if (file_bytes_ != 0 && written_bytes_ >= file_bytes_) rotate();
  file_.write(text);
  written_bytes_ += text.size();
}

void LogFile::rotate() {
  if (file_count_ != 0) file_.set_aside(next_archive());
  written_bytes_ = 0;
}

std::string LogFile::next_archive() {
  auto name = [&](size_t number) {
    return fmt::format("{}.{:0{}}", file_.path(), number, std::to_string(file_count_ - 1).size());
  };
  // A missing file has the earliest time of all.
  auto changed = [&](size_t number) {
    std::error_code ignored;
    return std::filesystem::last_write_time(name(number), ignored);
  };
  if (!next_number_) {
    next_number_ = 0;
    for (size_t number = 1; number < file_count_; number++) {
      if (changed(number) < changed(*next_number_)) next_number_ = number;
    }
  }
  return name((*next_number_)++ % file_count_);
}

}  // namespace gc
