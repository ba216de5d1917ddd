#include "vm/jdk/builtins.h"

#include <unordered_map>

#include "vm/core/loader.h"

namespace vm {
namespace {

template <class Function>
using Table = std::unordered_map<std::string_view, std::vector<Implementation<Function>>>;

template <class Function>
Table<Function>& table() {
  static auto& by_class = *new Table<Function>;
  return by_class;
}

template <class Function>
void add(std::string_view class_name, std::vector<Implementation<Function>> added) {
  if (added.empty()) return;
  auto& all = table<Function>()[class_name];
  all.insert(all.end(), std::make_move_iterator(added.begin()), std::make_move_iterator(added.end()));
}

template <class Function>
Function find(const Method& method) {
  if (!method.holder->loader->is_boot()) return nullptr;
  auto found = table<Function>().find(method.holder->name);
  if (found == table<Function>().end()) return nullptr;
  for (const auto& [name, function] : found->second) {
    if (!name.starts_with(method.name)) continue;
    std::string_view descriptor = std::string_view(name).substr(method.name.text().size());
    if (descriptor.empty() || descriptor == method.descriptor) return function;
  }
  return nullptr;
}

}  // namespace

Implementations::Implementations(std::string_view class_name, std::vector<Implementation<Builtin>> builtins,
                                 std::vector<Implementation<Intrinsic>> intrinsics) {
  add(class_name, std::move(builtins));
  add(class_name, std::move(intrinsics));
}

Builtin find_builtin(const Method& method) { return find<Builtin>(method); }
Intrinsic find_intrinsic(const Method& method) { return find<Intrinsic>(method); }

}  // namespace vm
