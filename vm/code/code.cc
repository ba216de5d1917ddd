#include "vm/code/code.h"

#include <algorithm>
#include <utility>

namespace vm {

constinit Code Code::unlinked;

void Code::destroy(Code* code) {
  while (code != nullptr) operator delete(std::exchange(code, code->earlier));
}

const Site& Code::site_of(const Instruction* instruction) const {
  return *std::ranges::lower_bound(sites(), offset_of(instruction), {}, [](const Site& site) { return site.offset; });
}

Instruction* Code::find_landmark(uint32_t key) const {
  auto found = std::ranges::lower_bound(landmarks(), key, {}, &Landmark::key);
  return found != landmarks().end() && found->key == key ? entry()->plus(found->offset) : nullptr;
}

}  // namespace vm
