#pragma once

#include <filesystem>
#include <map>
#include <vector>

namespace lab {

/// Keeps gclab from replacing a file that it did not write, or that was edited since. A hidden file in the folder has a
/// digest of each file as gclab left it. The caller holds the folder's lock.
class OwnFiles {
 public:
  /// Of the files that are to be written or removed, relative to `folder`. Throws InputError if one is the user's.
  OwnFiles(std::filesystem::path folder, std::vector<std::filesystem::path> files);
  OwnFiles(const OwnFiles&) = delete;
  OwnFiles& operator=(const OwnFiles&) = delete;
  /// Records the files as they are now, if writing has begun.
  ~OwnFiles();

  /// From here on the files are gclab's, even if it is killed. Throws InputError.
  void begin_writing();

  /// Writes the ledger, so that a folder which had none has one from now on. Throws InputError.
  void save() const;

 private:
  const std::filesystem::path folder_;
  const std::vector<std::filesystem::path> files_;
  std::map<std::string, std::string> digests_;
  bool is_writing_ = false;
};

/// Whether there is anything of that name, even a link to nothing.
bool is_taken(const std::filesystem::path& path);

/// Throws the InputError that says that the folder holds `what`, which is not overwritten.
[[noreturn]] void refuse_to_overwrite(const std::filesystem::path& folder, std::string_view what);

}  // namespace lab
