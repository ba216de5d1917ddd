#include "vm/core/class_log.h"

#include <fmt/format.h>

#include "gc/output/log.h"
#include "vm/core/flags.h"
#include "vm/core/loader.h"
#include "vm/core/runtime.h"

namespace vm {
namespace {

std::string source_of(const Class& type) {
  if (!type.loader->is_boot()) return "__JVM_DefineClass__";
  const Module& module = *type.package->module;
  return module.is_named() ? "jrt:/" + module.name : "the boot class path";
}

void trace(const std::string& line) {
  std::fputs(line.c_str(), stdout);
  std::fflush(stdout);
}

}  // namespace

void log_loading(const Class& type, std::string_view source) {
  static const bool kTraces = flag_is_on("TraceClassLoading");
  gc::Log& log = runtime().heap.log();
  if (!kTraces && !log.is_on("class,load")) return;
  std::string from = source.empty() ? source_of(type) : std::string(source);
  log.write("class,load", fmt::format("{} source: {}", type.java_name(), from));
  if (kTraces) trace(fmt::format("[Loaded {} from {}]\n", type.java_name(), from));
}

void log_unloading(const Class& type) {
  static const bool kTraces = flag_is_on("TraceClassUnloading");
  gc::Log& log = runtime().heap.log();
  if (!kTraces && !log.is_on("class,unload")) return;
  std::string which = fmt::format("{} {:#018x}", type.java_name(), reinterpret_cast<uintptr_t>(&type));
  log.write("class,unload", "unloading class " + which);
  if (kTraces) trace(fmt::format("[Unloading class {}]\n", which));
}

}  // namespace vm
