#include "vm/interpreter/tiers.h"

#include <mutex>
#include <unordered_set>

#include "vm/interpreter/profile.h"
#include "vm/interpreter/sweeper.h"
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

void wake(Code& code) {
  uint32_t asleep = Code::kAsleep;
  if (code.frame_bytes == asleep) code.frame_bytes.compare_exchange_strong(asleep, code.registers * sizeof(Slot));
}

}  // namespace

Code& code_for(Method& method) {
  if (Code* code = method.code.load(std::memory_order_acquire)) {
    wake(*code);
    return *code;
  }
  Code& code = install(method, nullptr, translate(method, /*optimizing=*/method.profile != nullptr));
  if (!method.has_run) {
    method.bytecode_size.store(method.bytecode().size(), std::memory_order_relaxed);
    method.has_run.store(true, std::memory_order_release);
    count_new_code(code);
  }
  return code;
}

Code& optimize(Method& method) {
  Code& baseline = code_for(method);
  if (baseline.optimized) return baseline;
  auto* profile = new Profile(baseline);
  if (Profile* none = nullptr; !method.profile.compare_exchange_strong(none, profile)) delete profile;
  Code& code = install(method, &baseline, translate(method, /*optimizing=*/true));
  count_new_code(code);
  return code;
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
