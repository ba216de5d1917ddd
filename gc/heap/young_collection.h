#pragma once

#include "gc/events/pause_kind.h"

namespace gc {

/// The part of a Collector that can collect less than the whole heap, which is then tried first.
class YoungCollection {
 public:
  /// Whether that is worth trying now.
  virtual bool should_collect_young() { return false; }
  /// Returns false if Collector::collect must follow at once.
  virtual bool collect_young() { return false; }

 protected:
  ~YoungCollection() = default;
};

}  // namespace gc
