#include "vm/code/profile.h"

#include <algorithm>

namespace vm {

Profile::Profile(const Code& baseline) {
  for (const Landmark& landmark : baseline.landmarks()) {
    auto type = static_cast<gc::TypeId>(baseline.entry()->plus(landmark.offset)->c);
    if (landmark.key == Landmark::profile(landmark.position()) && type != 0) entries_.push_back({landmark.key, type});
  }
  entries_.shrink_to_fit();
}

gc::TypeId Profile::usual_type(uint32_t position) const {
  uint32_t landmark = Landmark::profile(position);
  auto found = std::ranges::lower_bound(entries_, landmark, {}, &Entry::landmark);
  return found != entries_.end() && found->landmark == landmark ? found->type : 0;
}

}  // namespace vm
