#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "vm/base/reservation.h"
#include "vm/core/thread.h"

namespace vm {

/// Roots that outlive a call: class constants and JNI's global references. Only running threads may change it.
class RootTable {
 public:
  Root* add(Ref object, gc::Mutator& mutator = Thread::current().mutator);
  void remove(Root* root);
  bool contains(const Root* root) const { return roots_.contains(root); }
  std::span<Root> roots() const { return {roots_.begin(), top_}; }

 private:
  static constexpr size_t kCapacity = 1 << 26;

  std::mutex mutex_;
  Reservation<Root> roots_{kCapacity};
  Root* top_ = roots_.begin();
  std::vector<Root*> free_;
};

}  // namespace vm
