#pragma once

#include <list>
#include <map>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "vm/core/class.h"
#include "vm/core/module.h"

namespace vm {

/// Guards every loader's classes, packages and modules.
std::mutex& loader_mutex();

/// The VM's side of a java.lang.ClassLoader, or the boot loader. Unless `permanent`, it lives as long as that object.
class Loader {
 public:
  static Loader& boot();
  /// Null is the boot loader. Never collects.
  static Loader& of(Handle class_loader);
  ~Loader();

  bool is_boot() const { return root == nullptr; }
  Handle object() const { return is_boot() ? Handle() : Handle::of_weak(*root); }
  /// As error messages name it: 'bootstrap', 'app' or a.B @1b6d3586.
  std::string describe() const;

  /// A class that this loader has defined, or has been seen to return. Never collects.
  Class* find_loaded(std::string_view name);
  /// The same, for a caller that holds loader_mutex().
  Class* find_loaded_locked(std::string_view name) const;
  /// Loads a class or array class by its internal name. For a missing class, the boot loader returns null and the
  /// others throw ClassNotFoundException.
  Class* load_or_null(std::string_view name);
  /// As resolution does it: a missing class is a NoClassDefFoundError.
  Class& load(std::string_view name);
  /// By field descriptor, or V.
  Class& load_descriptor(std::string_view descriptor);
  /// Notes that this loader answers `type`'s name with `type`. Throws LinkageError if that breaks a constraint, or
  /// if the name is being defined a second time.
  Class& record(Class& type, bool defining);
  [[noreturn]] void throw_duplicate(Class& known) const;

  /// Finds the package, or adds it to the unnamed module. Needs loader_mutex().
  Package& package(std::string_view name);

  Root* root = nullptr;
  bool permanent = true;    ///< The boot, platform and application loaders.
  bool privileged = true;   ///< The boot and platform loaders.
  bool reflective = false;  ///< Holds a generated reflection accessor, which resolves names through the parent.
  Module unnamed_module{*this, ""};
  std::list<Module> modules;
  std::map<std::string, Package, std::less<>> packages;

 private:
  Loader() = default;

  Class* load_array(std::string_view name);
  Class* load_from_boot_path(std::string_view name);
  Class* ask_class_loader(std::string_view name);

  std::unordered_map<std::string_view, Class*> classes_;
};

inline std::string_view package_name_of(std::string_view class_name) {
  size_t slash = class_name.rfind('/');
  return class_name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

/// Named from the start, although Java defines it only later.
Module& java_base();

/// Until the JDK has defined its modules, only java.base is loaded and all access between modules is allowed.
inline std::atomic<bool> modules_are_ready{false};

}  // namespace vm
