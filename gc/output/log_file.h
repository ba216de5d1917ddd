#pragma once

#include <optional>

#include "gc/config/log_output.h"
#include "gc/output/output_file.h"

namespace gc {

/// A log's destination. As in HotSpot, a file that is full or is left from an earlier run is renamed to PATH.0, PATH.1
/// and so on, and once there are `file_count` of those, takes the place of the oldest.
class LogFile {
 public:
  /// Loses no contents yet. Throws InputError.
  explicit LogFile(const LogOutput& output);

  const OutputFile& file() const { return file_; }

  /// Sets aside or overwrites what the file has. Throws InputError.
  void begin();
  /// A failure waits for OutputFile::check().
  void write(std::string_view text);
  void rotate();

 private:
  std::string next_archive();

  OutputFile file_;
  size_t file_count_;
  size_t file_bytes_;
  size_t written_bytes_ = 0;
  std::optional<size_t> next_number_;
};

}  // namespace gc
