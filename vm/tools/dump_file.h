#pragma once

#include <string>
#include <string_view>

#include "vm/tools/descriptor.h"

struct gzFile_s;

namespace vm::tools {

/// A new file that only its owner can read. It never replaces another, and is removed unless it is finished.
/// All that fails throws std::runtime_error, with a message for the user.
class DumpFile {
 public:
  /// A `gzip_level` of 0 does not compress.
  explicit DumpFile(std::string path, int gzip_level = 0);
  ~DumpFile();
  DumpFile(const DumpFile&) = delete;
  DumpFile& operator=(const DumpFile&) = delete;

  void write(std::string_view bytes);
  /// Returns the file's size.
  size_t finish();

 private:
  [[noreturn]] void fail(std::string_view action) const;

  std::string path_;
  Descriptor file_;
  gzFile_s* stream_ = nullptr;
  /// A plain file gets its first byte last, so that no reader accepts what a killed process has left. A compressed
  /// one ends in a checksum.
  bool holds_back_first_;
  std::string first_byte_;
  bool is_finished_ = false;
};

}  // namespace vm::tools
