#pragma once

#include <span>

#include "gc/base/ref.h"

namespace gc {

/// Reads slots, some of them null, and may rewrite them. It keeps no slot's address, so a slot may be a temporary.
class RootVisitor {
 public:
  virtual void visit(std::span<Ref> slots) = 0;

 protected:
  ~RootVisitor() = default;
};

/// Makes a RootVisitor of a function that takes one slot.
template <class Visit>
class EachSlot final : public RootVisitor {
 public:
  explicit EachSlot(Visit visit) : visit_(visit) {}

  void visit(std::span<Ref> slots) override {
    for (Ref& slot : slots) visit_(slot);
  }

 private:
  Visit visit_;
};

}  // namespace gc
