#include "gc/tracing/simple_collector.h"

#include <stdexcept>

#include "gc/object/slots.h"

namespace gc {

/// Makes the collector the Tracer that the heap expects.
class SimpleCollector::Adapter final : public Tracer {
 public:
  explicit Adapter(SimpleCollector& collector) : Tracer(collector.heap_.range()), collector_(collector) {}

  void visit(std::span<Ref> roots) override {
    for (Ref& root : roots) collector_.trace_slot(root);
  }
  void trace_field(Ref& slot) override { collector_.trace_slot(slot); }
  void drain() override { collector_.drain(); }
  Ref survivor(Ref object) const override { return collector_.survivor(object); }
  std::vector<Ref> queue() const override { return {collector_.unscanned_.begin(), collector_.unscanned_.end()}; }

 private:
  SimpleCollector& collector_;
};

void SimpleCollector::trace() {
  scans_ = 0;
  Adapter adapter(*this);
  heap_.trace_roots(adapter);
  heap_.finish_trace(adapter);
}

void SimpleCollector::drain() {
  while (!unscanned_.empty()) {
    Ref object = unscanned_.front();
    unscanned_.pop_front();
    scan(object);
  }
}

void SimpleCollector::trace_slot(Ref& slot) {
  if (slot == Ref::null) return;
  Ref place = reach(slot);
  if (place != survivor(slot)) {
    throw std::logic_error(survivor(slot) == Ref::null ? "reach() neither marked nor forwarded its object"
                                                       : "reach() must return where its object lives from now on");
  }
  slot = place;
}

void SimpleCollector::scan(Ref object) {
  size_of(object);
  if (++scans_ > heap_.range().size() / kHeaderBytes) {
    throw std::logic_error(
        "objects are scanned again and again: each must be scanned only the first time it is reached");
  }
  Type& type = heap_.types.of(object);
  auto follow = [&](Ref& slot) {
    Ref target = slot;
    if (target == Ref::null) return;
    trace_slot(slot);
    if (Observer* observer = heap_.journal.observer()) observer->on_trace(Adapter(*this), target);
  };
  auto offer = [&](Ref reference, Ref& referent) {
    if (referent != Ref::null && !heap_.references().discover(reference, type)) follow(referent);
  };
  // On a copy: the heap updates the type's own slot after the trace.
  trace_object(object, type, follow, offer, [&](Ref owner) { trace_slot(owner); });
}

size_t SimpleCollector::size_of(Ref object) const {
  if (heap_.range().contains(object) && header_of(object).is_forwarded()) {
    throw std::logic_error("an object was read whose header is a forwarding pointer, so its type and size are gone");
  }
  if (!heap_.range().contains(object) || heap_.types.of(object).description == nullptr) {
    throw std::logic_error("an address was taken for an object, but no object starts there");
  }
  return heap_.types.size_of(object);
}

}  // namespace gc
