#pragma once

#include <array>

#include "gc/heap/context.h"

// When an object moves from the young generation to the old one, by HotSpot's rules.

namespace gc {

/// The bytes in a survivor space, by age.
using AgeTable = std::array<size_t, Header::kMaxAge + 1>;

/// The age at which objects are promoted. It falls when survivors crowd their space.
class TenuringThreshold {
 public:
  explicit TenuringThreshold(HeapContext& heap);

  unsigned age() const { return age_; }

  /// After a young collection: the first age at which the running total of survivors passes the target.
  void update(const AgeTable& ages, size_t survivor_capacity);

 private:
  Journal& journal_;
  size_t target_percent_;
  unsigned max_age_;
  unsigned age_;
};

/// Predicts a size from its history, in which recent samples count most.
class PaddedAverage {
 public:
  void sample(size_t bytes);

  size_t last() const { return last_; }
  /// The mean plus three deviations: a bound that is rarely passed.
  size_t padded() const { return static_cast<size_t>(mean_ + 3 * deviation_); }

 private:
  size_t count_ = 0;
  size_t last_ = 0;
  double mean_ = 0;
  double deviation_ = 0;
};

}  // namespace gc
