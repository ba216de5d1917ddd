#include "gc/config/plugin.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <map>
#include <mutex>

#include "gc/config/names.h"
#include "gc/config/plugin_compiler.h"

namespace gc {
namespace {

struct Plugin {
  PluginSource source;
  CollectorInfo collector;
};

std::vector<CollectorInfo> registrations_of(const PluginSource& source) {
  const std::filesystem::path file = compiled_library(source);
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library == nullptr ? nullptr : dlsym(library, "gclab_registrations");
  if (entry == nullptr) {
    // If the file is damaged, the next use makes a new one.
    std::error_code ignored;
    std::filesystem::remove(file, ignored);
    throw InputError(fmt::format("cannot load {}: {}", source.path(), dlerror()));
  }
  std::vector<CollectorInfo> all = *reinterpret_cast<decltype(&gclab_registrations)>(entry)();
  // A plug-in that derives from a built-in collector is linked with that one's registration too.
  std::erase_if(all, [](const CollectorInfo& collector) { return !collector.is_plugin; });
  return all;
}

CollectorInfo only_collector_of(const PluginSource& source) {
  std::vector<CollectorInfo> all = registrations_of(source);
  if (all.empty()) {
    throw InputError(fmt::format(R"({} registers no collector; add a line like
  const Registration<Mine> kMine({{.name = "mine", .summary = "What it does"}});)",
                                 source.path()));
  }
  if (all.size() > 1) {
    throw InputError(fmt::format("{} registers {} collectors ({}); give each a file of its own", source.path(),
                                 all.size(), fmt::join(names_of(all, &CollectorInfo::name), ", ")));
  }
  return all[0];
}

}  // namespace

const CollectorInfo& load_plugin(const PluginSource& source) {
  static std::mutex mutex;
  // Never destroyed: other threads may still be running while the process exits.
  static auto& loaded = *new std::map<std::string, Plugin>;
  const std::lock_guard lock(mutex);
  const std::string key = source.hash() + source.name();
  if (!loaded.contains(key)) {
    Plugin& plugin = loaded.emplace(key, Plugin{source, only_collector_of(source)}).first->second;
    plugin.collector.source = &plugin.source;
  }
  return loaded.at(key).collector;
}

}  // namespace gc
