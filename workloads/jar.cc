#include "workloads/jar.h"

#include <minizip/unzip.h>

#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <iterator>
#include <memory>
#include <sstream>

namespace workloads {

std::optional<std::string> read_jar_entry(const std::filesystem::path& jar, const char* entry) {
  constexpr int kIgnoreCase = 2;
  std::unique_ptr<void, int (*)(unzFile)> zip(unzOpen64(jar.c_str()), unzClose);
  if (!zip || unzLocateFile(zip.get(), entry, kIgnoreCase) != UNZ_OK || unzOpenCurrentFile(zip.get()) != UNZ_OK) {
    return std::nullopt;
  }
  std::string text;
  std::array<char, 4096> block{};
  for (int size = 0; (size = unzReadCurrentFile(zip.get(), block.data(), block.size())) > 0;) {
    text.append(block.data(), size);
  }
  return text;
}

std::vector<std::string> manifest_words(const std::filesystem::path& jar, std::string_view attribute) {
  std::string manifest = read_jar_entry(jar, "META-INF/MANIFEST.MF").value_or("");
  boost::replace_all(manifest, "\r\n", "\n");
  // A line that begins with a space continues the last, and an empty one ends the main attributes.
  boost::replace_all(manifest, "\n ", "");
  std::istringstream lines(manifest);
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    if (!boost::istarts_with(line, std::string(attribute) + ":")) continue;
    std::istringstream value(line.substr(attribute.size() + 1));
    return {std::istream_iterator<std::string>(value), {}};
  }
  return {};
}

}  // namespace workloads
