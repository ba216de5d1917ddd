#include "vm/core/loader.h"

#include <fmt/format.h>

#include "vm/core/access.h"
#include "vm/core/boot_classes.h"
#include "vm/core/class_registry.h"
#include "vm/core/constraints.h"
#include "vm/core/definition.h"
#include "vm/core/exceptions.h"
#include "vm/core/mirrors.h"
#include "vm/core/monitors.h"
#include "vm/core/runtime.h"

namespace vm {
namespace {

constinit JavaClass kClassNotFound{"java/lang/ClassNotFoundException"};

}  // namespace

Module::Module(Loader& defining_loader, std::string module_name)
    : id([] {
        static std::atomic<ModuleId> next;
        return next++;
      }()),
      loader(defining_loader),
      name(std::move(module_name)) {}

std::mutex& loader_mutex() {
  static std::mutex mutex;
  return mutex;
}

Module& java_base() {
  static Module& module = Loader::boot().modules.emplace_back(Loader::boot(), "java.base");
  return module;
}

Loader& Loader::boot() {
  static Loader& loader = *new Loader;
  return loader;
}

Loader& Loader::of(Handle class_loader) {
  if (!class_loader) return boot();
  std::atomic_ref known(kClassLoaderLoader.in(*class_loader));
  Loader* loader = known.load(std::memory_order_acquire);
  if (loader != nullptr) return *loader;
  std::unique_ptr<Loader> made(new Loader);
  fill_loader(*made, class_loader);
  if (!known.compare_exchange_strong(loader, made.get())) return *loader;
  loader = made.get();
  attach_unnamed_module(*loader);
  register_loader(std::move(made));
  return *loader;
}

Loader::~Loader() {
  for (Root* held : {root, unnamed_module.root}) {
    if (held != nullptr) runtime().weak_roots.remove(held);
  }
  for (const Module& module : modules) {
    if (module.root != nullptr) runtime().weak_roots.remove(module.root);
  }
}

std::string Loader::describe() const { return is_boot() ? "'bootstrap'" : describe_class_loader(object()); }

Class* Loader::find_loaded_locked(std::string_view name) const {
  auto found = classes_.find(name);
  return found != classes_.end() ? found->second : nullptr;
}

Class* Loader::find_loaded(std::string_view name) {
  std::lock_guard lock(loader_mutex());
  return find_loaded_locked(name);
}

Class* Loader::load_or_null(std::string_view name) {
  if (name.starts_with('[')) return load_array(name);
  if (Class* known = find_loaded(name)) return known;
  HandleScope scope;
  if (reflective) return of(kClassLoaderParent.get(object())).load_or_null(name);
  return is_boot() ? load_from_boot_path(name) : ask_class_loader(name);
}

Class* Loader::load_array(std::string_view name) {
  size_t dimensions = name.find_first_not_of('[');
  if (dimensions > kMaxDimensions) return nullptr;
  std::string_view element = name.substr(dimensions);
  Class* type = nullptr;
  if (element.size() == 1 && std::string_view("ZBCSIJFD").find(element[0]) != std::string_view::npos) {
    type = &primitive_class(element[0]);
  } else if (element.size() > 2 && element.starts_with('L') && element.ends_with(';') && element[1] != '[') {
    type = load_or_null(element.substr(1, element.size() - 2));
  }
  for (; type != nullptr && dimensions > 0; --dimensions) type = &type->array_class();
  return type;
}

/// Threads may define the same boot class at once. That runs no Java code, so the loser just takes the winner's.
Class* Loader::load_from_boot_path(std::string_view name) {
  std::string module = modules_are_ready ? "" : "java.base";
  {
    std::lock_guard lock(loader_mutex());
    auto found = packages.find(package_name_of(name));
    if (found != packages.end()) module = found->second.module->name;
  }
  auto bytes = read_boot_class(module, name);
  return bytes ? &define_class(*this, *bytes, {.expected_name = name, .may_exist = true}) : nullptr;
}

Class* Loader::ask_class_loader(std::string_view name) {
  Synchronized loading(loading_lock(object()));
  if (Class* known = find_loaded(name)) return known;
  Handle mirror = call_load_class(object(), name);
  if (!mirror || mirrored_class(mirror).name != name || mirrored_class(mirror).is_primitive()) return nullptr;
  Class& type = mirrored_class(mirror);
  if (!type.permanent && type.loader != this) keep_alive(object(), mirror);
  return &record(type, /*defining=*/false);
}

Class& Loader::load(std::string_view name) {
  Handle cause;
  try {
    if (Class* type = load_or_null(name)) return *type;
  } catch (const JavaException&) {
    if (!kClassNotFound.is_instance(Thread::current().exception)) throw;
    cause = take_exception();
  }
  throw_new("java/lang/NoClassDefFoundError", name, cause);
}

Class& Loader::load_descriptor(std::string_view descriptor) {
  if (descriptor.size() == 1) return primitive_class(descriptor[0]);
  return load(descriptor.front() == '[' ? descriptor : descriptor.substr(1, descriptor.size() - 2));
}

Class& Loader::record(Class& type, bool defining) {
  std::unique_lock lock(loader_mutex());
  Class* known = find_loaded_locked(type.name);
  if (known != nullptr && !defining) return *known;
  Class& required = known != nullptr ? *known : constrained_class(*this, type);
  if (known == nullptr && &required == &type) return *(classes_[type.name] = &type);
  lock.unlock();
  if (known != nullptr) throw_duplicate(*known);
  throw_new("java/lang/LinkageError",
            fmt::format("loader constraint violation: loader {} wants to load {} {}. A different {} with the same name "
                        "was previously loaded by {}. ({})",
                        describe(), type.kind(), type.java_name(), required.kind(), required.loader->describe(),
                        describe_origin_and_parent(required)));
}

void Loader::throw_duplicate(Class& known) const {
  throw_new("java/lang/LinkageError",
            fmt::format("loader {} attempted duplicate {} definition for {}. ({})", describe(), known.kind(),
                        known.java_name(), describe_origin_and_parent(known)));
}

Package& Loader::package(std::string_view name) {
  if (auto found = packages.find(name); found != packages.end()) return found->second;
  Module& module = is_boot() && !modules_are_ready ? java_base() : unnamed_module;
  return packages.emplace(name, Package{.name = std::string(name), .module = &module}).first->second;
}

}  // namespace vm
