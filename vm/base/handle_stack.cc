#include "vm/base/handle_stack.h"

namespace vm {

bool HandleStack::make_room(size_t count) {
  size_t wanted = index_of(top_) + count;
  if (wanted <= kFirstRoots) return true;
  try {
    if (!second_) second_limit_ = second_.emplace(kSecondRoots + 1).begin() + kSecondRoots;
  } catch (const std::bad_alloc&) {
    return false;
  }
  return wanted <= kFirstRoots + kSecondRoots;
}

size_t HandleStack::index_of(const Ref* root) const {
  if (first_.contains(root)) return root - first_.begin();
  return second_ && second_->contains(root) ? kFirstRoots + (root - second_->begin()) : SIZE_MAX;
}

void HandleStack::visit(gc::RootVisitor& visitor) const {
  bool has_spilled = second_ && second_->contains(top_);
  visitor.visit({first_.begin(), has_spilled ? first_limit_ : top_});
  if (has_spilled) visitor.visit({second_->begin(), top_});
}

void HandleStack::enter_second_segment() {
  if (!make_room(1) || !second_) throw std::bad_alloc();
  top_ = second_->begin();
}

}  // namespace vm
