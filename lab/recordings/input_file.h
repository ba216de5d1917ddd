#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

struct gzFile_s;

namespace lab {

/// A file that may be compressed with gzip. All throw InputError.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  /// The next bytes, which last until the next call. There are none at the end.
  std::string_view read();

  /// Each line comes without its end, trailing spaces, colour codes or a byte order mark, and with its number.
  void for_each_line(const std::function<void(std::string_view, size_t)>& take);

 private:
  void require_text(std::string_view head) const;

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<char> buffer_;
};

}  // namespace lab
