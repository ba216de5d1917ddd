#pragma once

#include "gc/base/ref.h"

namespace gc {

/// A collector also derives from this if it can promise not to move an object. One that never moves any has nothing to
/// override. Running mutators call these, many at once. An object may be pinned several times.
class Pinning {
 public:
  /// The host keeps the object alive meanwhile.
  virtual void pin(Ref /*object*/) {}
  virtual void unpin(Ref /*object*/) {}

 protected:
  ~Pinning() = default;
};

}  // namespace gc
