#include "gc/config/data_directory.h"

#include <dlfcn.h>
#include <link.h>

#include "gc/config/input.h"

/// gclab-config.cmake defines it in a program that links an installed library.
extern "C" [[gnu::weak]] const char* gclab_linked_prefix();

namespace gc {
namespace {

/// The executable or shared library that this code is part of.
std::filesystem::path own_file() {
  Dl_info symbol;
  link_map* file = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_file), &symbol, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP);
  bool is_library = file != nullptr && file->l_name[0] != '\0';
  return std::filesystem::canonical(is_library ? file->l_name : "/proc/self/exe");
}

std::optional<std::filesystem::path> data_directory_in(const std::filesystem::path& prefix) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(prefix / "share/gclab", ignored)) return std::nullopt;
  return prefix / "share/gclab";
}

}  // namespace

std::optional<std::filesystem::path> find_data_directory() {
  if (gclab_linked_prefix != nullptr) {
    if (auto data = data_directory_in(gclab_linked_prefix())) return data;
  }
  for (auto folder = own_file(); folder.has_relative_path();) {
    folder = folder.parent_path();
    if (auto data = data_directory_in(folder)) return data;
  }
  return std::nullopt;
}

std::filesystem::path data_directory() {
  if (auto folder = find_data_directory()) return *folder;
  throw InputError("no folder above " + own_file().string() + " holds share/gclab; move the whole tree together");
}

std::filesystem::path install_prefix() { return data_directory().parent_path().parent_path(); }
std::filesystem::path include_directory() { return install_prefix() / "include/gclab"; }

std::filesystem::path cache_directory() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache == '/') return std::filesystem::path(cache) / "gclab";
  const char* home = std::getenv("HOME");
  if (home != nullptr && *home == '/') return std::filesystem::path(home) / ".cache/gclab";
  throw InputError("set HOME or XDG_CACHE_HOME, so that there is a place for the cache of gclab");
}

}  // namespace gc
