#pragma once

#include <cstdint>
#include <optional>

#include "gc/heap/host.h"
#include "vm/base/reservation.h"
#include "vm/base/slot.h"

namespace vm {

/// One thread's local roots, for Handles and JNI's local references. They never move. Native code may make any number,
/// so a thread that fills its first segment reserves a second, which is too large for every thread to have.
class HandleStack {
 public:
  /// Throws std::bad_alloc.
  Ref* push(Ref object) {
    if (top_ == first_limit_ || top_ == second_limit_) [[unlikely]]
      enter_second_segment();
    *top_ = object;
    return top_++;
  }

  Ref* begin() const { return first_.begin(); }
  Ref* top() const { return top_; }
  void pop_to(Ref* top) { top_ = top; }

  /// Whether `count` more pushes will succeed.
  bool make_room(size_t count);
  /// How many roots lie below this place. SIZE_MAX if it is no place in this stack.
  size_t index_of(const Ref* root) const;
  bool holds(const Ref* root) const { return index_of(root) < index_of(top_); }

  void visit(gc::RootVisitor& visitor) const;

 private:
  /// Each segment has one place more, so that a top never points past it, and perhaps into the other.
  static constexpr size_t kFirstRoots = (1 << 22) - 1;
  static constexpr size_t kSecondRoots = (1 << 28) - 1;

  void enter_second_segment();

  Reservation<Ref> first_{kFirstRoots + 1};
  Ref* top_ = first_.begin();
  Ref* first_limit_ = first_.begin() + kFirstRoots;
  Ref* second_limit_ = nullptr;
  std::optional<Reservation<Ref>> second_;
};

}  // namespace vm
