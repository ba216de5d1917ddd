#include "vm/runtime/root_table.h"

namespace vm {

Ref* RootTable::add(Ref object) {
  std::lock_guard lock(mutex_);
  if (free_.empty()) {
    if (top_ == roots_.end()) throw std::bad_alloc();
    free_.push_back(top_++);
  }
  Ref* root = free_.back();
  free_.pop_back();
  *root = object;
  return root;
}

void RootTable::remove(Ref* root) {
  std::lock_guard lock(mutex_);
  *root = Ref::null;
  free_.push_back(root);
}

}  // namespace vm
