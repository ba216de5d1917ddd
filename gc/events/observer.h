#pragma once

#include <functional>
#include <string_view>

#include "gc/base/ref.h"

namespace gc {

class Tracer;

/// Follows a pause object by object, on the thread that runs it, which must be the only worker. The loops over objects
/// hold no call to it: for an observer, a tracer runs its usual loop with a budget of one edge.
class Observer {
 public:
  virtual void on_phase_start(std::string_view name) = 0;
  virtual void on_phase_end() = 0;

  /// A tracer has followed the edge to `followed`, or, if that is null, has only added to its queue.
  virtual void on_trace(const Tracer& tracer, Ref followed) = 0;
  /// A compaction knows where each live object will go.
  virtual void on_new_addresses(const std::function<Ref(Ref)>& new_address) = 0;
  /// Objects have been moved or freed, or their counts have changed.
  virtual void on_progress() = 0;

 protected:
  ~Observer() = default;
};

}  // namespace gc
