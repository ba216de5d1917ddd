#pragma once

#include "lab/recordings/log_text.h"

namespace lab {

/// Tells allocated bytes from a log's sizes: what is in use at any time, plus all that was freed before.
class Allocation {
 public:
  /// `young` is that generation's part of `heap`, if the log gives it.
  void add_collection(gc::Interval time, Sizes heap, Sizes young);
  void add_freed(double bytes);
  void add_use(double time, double used);

  /// Only beside a young generation's sizes does a concurrent sweep show.
  bool knows_young() const { return knows_young_; }

  /// The running total. It starts at the first size if the log does not start with the run.
  std::vector<Recording::Progress> finish(bool starts_run);

 private:
  std::vector<Recording::Progress> rows_;
  double freed_ = 0;
  double heap_after_ = kNotMeasured;
  double young_after_ = kNotMeasured;
  bool knows_young_ = false;
};

}  // namespace lab
