#include "vm/interpreter/tiers.h"

#include "vm/code/profile.h"
#include "vm/interpreter/sweeper.h"
#include "vm/interpreter/translator.h"

namespace vm {
namespace {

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

gc::TypeId usual_type(const Method& method, uint32_t position) {
  if (const Profile* profile = method.profile.load(std::memory_order_acquire)) return profile->usual_type(position);
  const Code* baseline = method.code.load(std::memory_order_acquire);
  const Instruction* vote = baseline != nullptr ? baseline->find_landmark(Landmark::profile(position)) : nullptr;
  return vote != nullptr ? vote->c : 0;
}

}  // namespace vm
