#include "gc/config/data_directory.h"

#include <dlfcn.h>
#include <link.h>

#include "gc/config/input.h"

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

}  // namespace

std::optional<std::filesystem::path> find_data_directory() {
  for (auto folder = own_file(); folder.has_relative_path();) {
    folder = folder.parent_path();
    std::error_code ignored;
    if (std::filesystem::is_directory(folder / "share/gclab", ignored)) return folder / "share/gclab";
  }
  return std::nullopt;
}

std::filesystem::path data_directory() {
  if (auto folder = find_data_directory()) return *folder;
  throw InputError("no folder above " + own_file().string() + " holds share/gclab; move bin, lib and share together");
}

}  // namespace gc
