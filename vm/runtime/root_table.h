#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "vm/runtime/reservation.h"
#include "vm/runtime/slot.h"

namespace vm {

/// Roots that outlive a call: class constants and JNI's global references. Only running threads may change it.
class RootTable {
 public:
  Ref* add(Ref object);
  void remove(Ref* root);
  bool contains(const Ref* root) const { return roots_.contains(root); }
  std::span<Ref> roots() const { return {roots_.begin(), top_}; }

 private:
  static constexpr size_t kCapacity = 1 << 26;

  std::mutex mutex_;
  Reservation<Ref> roots_{kCapacity};
  Ref* top_ = roots_.begin();
  std::vector<Ref*> free_;
};

}  // namespace vm
