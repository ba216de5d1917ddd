#pragma once

#include <vector>

#include "gc/base/range.h"
#include "gc/object/root_visitor.h"

namespace gc {

/// Finds the live objects in the condemned part of the heap; all others count as alive. As a RootVisitor it keeps
/// each root's object alive. These calls are made for roots and reference objects, never for each object.
class Tracer : public RootVisitor {
 public:
  explicit Tracer(Range condemned) : condemned_(condemned) {}

  RefRange condemned() const { return condemned_; }

  /// Keeps alive the object in this slot of a live object. The slot is up to date after drain().
  virtual void trace_field(Ref& slot) = 0;
  /// Traces on until nothing more is reachable.
  virtual void drain() = 0;
  /// Where a condemned object is now, or null if it has not been reached.
  virtual Ref survivor(Ref object) const = 0;
  /// For the viewer: the objects that its edges lead to, in the order in which it will follow them.
  virtual std::vector<Ref> queue() const { return {}; }

  bool is_alive(Ref object) const { return !condemned_.contains(object) || survivor(object) != Ref::null; }

 protected:
  ~Tracer() = default;

 private:
  RefRange condemned_;
};

}  // namespace gc
