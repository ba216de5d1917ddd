#include "vm/interpreter/profile.h"

#include <algorithm>

#include "vm/loader/class.h"

namespace vm {

Profile::Profile(const Code& baseline) {
  for (const Landmark& landmark : baseline.landmarks()) {
    auto type = static_cast<gc::TypeId>(baseline.entry()->plus(landmark.offset)->c);
    if (landmark.key == Landmark::profile(landmark.position()) && type != 0) entries_.push_back({landmark.key, type});
  }
  entries_.shrink_to_fit();
}

gc::TypeId Profile::usual_type(const Method& method, uint32_t position) {
  uint32_t landmark = Landmark::profile(position);
  if (const Profile* profile = method.profile.load(std::memory_order_acquire)) {
    auto found = std::ranges::lower_bound(profile->entries_, landmark, {}, &Entry::landmark);
    return found != profile->entries_.end() && found->landmark == landmark ? found->type : 0;
  }
  const Code* baseline = method.code.load(std::memory_order_acquire);
  const Instruction* vote = baseline != nullptr ? baseline->find_landmark(landmark) : nullptr;
  return vote != nullptr ? vote->c : 0;
}

}  // namespace vm
