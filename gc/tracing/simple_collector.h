#pragma once

#include <deque>

#include "gc/heap/collector.h"

namespace gc {

/// The easiest start for a tracing collector, one object at a time. It finds the roots and each object's slots, and
/// deals with reference objects, weak roots and class unloading. What to do with a live object is left to reach().
class SimpleCollector : public Collector {
 public:
  using Collector::Collector;

 protected:
  /// Is called for each reference to an object from a root or a scanned object, so often more than once for an object,
  /// and never with null. Returns where the object lives from now on. It must see to it that the object is scanned
  /// once.
  virtual Ref reach(Ref object) = 0;

  /// Where an object lives from now on, or null if it has not been reached.
  virtual Ref survivor(Ref object) const = 0;

  /// Scans objects until all that were reached have been scanned. This one takes those given to scan_later().
  virtual void drain();

  /// Finds all that is alive. It calls reach() for the roots, and then drain() and survivor(), several times each.
  void trace();

  /// Calls reach() for each reference in an object, and stores the result in its place.
  void scan(Ref object);
  void scan_later(Ref object) { unscanned_.push_back(object); }

  /// With the header, which must not be forwarded.
  size_t size_of(Ref object) const;

 private:
  class Adapter;

  void trace_slot(Ref& slot);

  std::deque<Ref> unscanned_;
  size_t scans_ = 0;  ///< In this trace.
};

}  // namespace gc
