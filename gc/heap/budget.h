#pragma once

#include "gc/heap/mutator.h"

namespace gc {

/// How much one step of concurrent work may do. A unit is a few nanoseconds' worth, such as following one reference.
class Budget {
 public:
  /// With a `driver`, it also runs out as soon as that thread is asked to stop for a pause.
  explicit Budget(size_t units, const Mutator* driver = nullptr) : units_(units), driver_(driver) {}
  static Budget unlimited() { return Budget(SIZE_MAX); }

  size_t units() const { return units_; }
  bool is_spent() const { return units_ == 0 || (driver_ != nullptr && driver_->stop_requested()); }
  void spend(size_t units) { units_ -= std::min(units, units_); }
  /// Has `work` spend from a part of it.
  void spend_up_to(size_t units, auto work) {
    Budget part(std::min(units, units_), driver_);
    size_t given = part.units_;
    work(part);
    spend(given - part.units_);
  }

 private:
  size_t units_;
  const Mutator* driver_;
};

}  // namespace gc
