#include "vm/core/root_table.h"

namespace vm {

Root* RootTable::add(Ref object, gc::Mutator& mutator) {
  std::lock_guard lock(mutex_);
  if (free_.empty()) {
    if (top_ == roots_.end()) throw std::bad_alloc();
    free_.push_back(top_++);
  }
  Root* root = free_.back();
  free_.pop_back();
  mutator.store_root(*root, object);
  return root;
}

void RootTable::remove(Root* root) {
  std::lock_guard lock(mutex_);
  root->clear();
  free_.push_back(root);
}

}  // namespace vm
