#pragma once

#include <cstdio>
#include <memory>
#include <string>

namespace gc {

/// A file or standard stream that the user named for output.
class OutputFile {
 public:
  /// Opens or creates the file, but keeps its contents until truncate(). `purpose` is for messages. Throws InputError.
  OutputFile(const std::string& path, std::string_view purpose);
  OutputFile(std::FILE* stream, std::string name);

  /// Throws InputError if both are the same regular file.
  void require_distinct_from(const OutputFile& other) const;
  void truncate();

  /// Writes through at once, so that a crash loses nothing. A failure waits for check(), as the run should go on.
  void write(std::string_view text);
  /// Throws InputError if any write has failed.
  void check() const;

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
  std::string path_;  ///< Empty for a standard stream.
  std::string name_;
  int error_ = 0;
};

}  // namespace gc
