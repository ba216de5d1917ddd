#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "vm/core/handle.h"

namespace vm {

class Loader;

/// Modules refer to each other by id, so that one can be unloaded while another still reads it.
using ModuleId = uint64_t;

/// The VM's side of a java.lang.Module, owned by its loader. Changes need loader_mutex().
struct Module {
  Module(Loader& defining_loader, std::string module_name);

  bool is_named() const { return !name.empty(); }
  /// Null early in start-up.
  Handle object() const { return root != nullptr ? Handle::of_weak(*root) : Handle(); }

  const ModuleId id;
  Loader& loader;
  const std::string name;
  std::string version;
  std::string location;
  Root* root = nullptr;  ///< In the weak roots: the module's layer or loader keeps it alive.
  bool is_open = false;
  bool reads_all_unnamed = false;
  bool is_mentioned = false;  ///< Whether any module has been made to read it, or any package exported to it.
  std::set<ModuleId> reads;
};

/// A run-time package, owned by its loader. Changes need loader_mutex().
struct Package {
  std::string name;  ///< Internal, as "java/lang".
  Module* module = nullptr;
  bool has_classes = false;
  bool exported_to_all = false;
  bool exported_to_all_unnamed = false;
  std::set<ModuleId> exported_to{};
};

}  // namespace vm
