#include "vm/jdk/callers.h"

#include "vm/core/method_handles.h"

namespace vm {

bool is_intermediary(const Method& method) {
  const Class& holder = *method.holder;
  if (!holder.loader->is_boot() && !holder.loader->reflective) return false;
  if (holder.super != nullptr && is_boot_class(*holder.super, "jdk/internal/reflect/MethodAccessorImpl")) return true;
  if (method.name == "invoke" && holder.name == "java/lang/reflect/Method") return true;
  return method.has(Mark::lambda_form) || handle_primitive(method) != HandlePrimitive::none;
}

Class* caller_class(StackCursor cursor) {
  while (std::optional<Activation> activation = cursor.next()) {
    if (!is_intermediary(*activation->method)) return activation->method->holder;
  }
  return nullptr;
}

}  // namespace vm
