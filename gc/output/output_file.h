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

  const std::string& path() const { return path_; }
  /// As opposed to a stream, a device or a pipe, which has no contents to lose.
  bool is_regular() const;
  /// Throws InputError if both are the same regular file.
  void require_distinct_from(const OutputFile& other) const;
  void truncate();
  /// Renames the file, and goes on in an empty one. A failure waits for check().
  void set_aside(const std::string& new_path);

  /// Writes through at once, so that a crash loses nothing. A failure waits for check(), as the run should go on,
  /// and nothing more is written: a file may end early, but has no gap.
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
