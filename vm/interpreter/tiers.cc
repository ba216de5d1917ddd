#include "vm/interpreter/tiers.h"

#include <mutex>
#include <unordered_set>

#include "vm/interpreter/translator.h"

namespace vm {
namespace {

std::mutex selections_mutex;
auto& mortal_selections = *new std::unordered_set<DispatchTable*>;

/// Threads may translate a method at the same time: the first to finish wins.
Code& install(Method& method, Code* replaced, Code* code) {
  code->earlier = replaced;
  if (method.code.compare_exchange_strong(replaced, code)) {
    if (replaced != nullptr) replaced->frame_bytes = Code::kStale;
    return *code;
  }
  code->earlier = nullptr;
  Code::destroy(code);
  return *replaced;
}

}  // namespace

Code& code_for(Method& method) {
  Code* code = method.code.load(std::memory_order_acquire);
  return code != nullptr ? *code : install(method, nullptr, translate(method, /*optimizing=*/false));
}

Code& optimize(Method& method) {
  Code& code = code_for(method);
  return code.optimized ? code : install(method, &code, translate(method, /*optimizing=*/true));
}

void remember_selection(Method& resolved, Ref receiver, Code& code) {
  std::lock_guard lock(selections_mutex);
  resolved.selections.set(gc::type_of(receiver), &code);
  if (!class_of(receiver).outlives(*resolved.holder) || gc::type_of(receiver) != class_of(receiver).type_id) {
    mortal_selections.insert(&resolved.selections);
  }
}

void forget_mortal_selections() {
  for (DispatchTable* table : mortal_selections) table->clear();
  mortal_selections.clear();
}

}  // namespace vm
