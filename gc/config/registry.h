#pragma once

#include <memory>
#include <vector>

#include "gc/config/option.h"

namespace gc {

class Collector;
class HeapContext;
struct PluginSource;

#ifdef GCLAB_PLUGIN
constexpr bool kIsPlugin = true;
#else
constexpr bool kIsPlugin = false;
#endif

/// What a collector's file says about it.
struct CollectorInfo {
  std::string_view name;
  std::string_view summary;
  std::vector<Option> options{};  ///< Registration adds the common ones.
  std::string_view alias{};       ///< The HotSpot flag that selects it, as in "UseSerialGC".
  bool collects = true;           ///< If not, the heap never asks it to.
  std::unique_ptr<Collector> (*create)(HeapContext&) = nullptr;
  bool is_plugin = kIsPlugin;
  const PluginSource* source = nullptr;  ///< Of a plug-in, once it is loaded.
};

/// All that are built in, by name.
const std::vector<CollectorInfo>& collectors();
const CollectorInfo* find_collector(std::string_view name);
std::vector<std::string> collector_names();

void register_collector(CollectorInfo info);

/// All that a plug-in exports: what is registered in its own copy of this library.
extern "C" [[gnu::visibility("default")]] const std::vector<CollectorInfo>* gclab_registrations();

/// A constant of this type in a collector's file is all that makes the collector known.
template <class TheCollector>
struct Registration {
  explicit Registration(CollectorInfo info) {
    info.create = [](HeapContext& heap) -> std::unique_ptr<Collector> { return std::make_unique<TheCollector>(heap); };
    register_collector(std::move(info));
  }
};

}  // namespace gc
