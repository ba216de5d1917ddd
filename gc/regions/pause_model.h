#pragma once

#include <cstddef>

namespace gc {

/// Predicts a figure from its history, in which recent samples count most.
class Forecast {
 public:
  /// The first sample replaces the guess.
  explicit Forecast(double guess) : mean_(guess), last_(guess) {}

  void sample(double value);

  size_t samples() const { return samples_; }
  double mean() const { return mean_; }
  /// Errs on the high side, and follows a rise at once.
  double high() const;

 private:
  double mean_;
  double last_;
  double deviation_ = 0;
  size_t samples_ = 0;
};

/// What an evacuation has to do.
struct PauseWork {
  size_t objects = 0;  ///< To copy.
  size_t bytes = 0;
  size_t cards = 0;  ///< To scan.
  size_t slots = 0;  ///< In remembered sets.

  PauseWork& operator+=(const PauseWork& other);

  /// All of it in one figure: the milliseconds that it would take on a nominal machine.
  double cost() const;
  /// Whether scanning cards is most of it, and no trifle.
  bool is_mostly_cards() const;
};

/// Predicts how long a pause will take (Detlefs et al., ISMM 2004), as
///
///     fixed time + pace x (cost of the survivors + eden's bytes x cost of a byte + cost of the old regions)
///
/// The pace is measured, so it takes in the machine, the workers, and how well the program's objects suit the caches.
class PauseModel {
 public:
  double predict_ms(double cost, bool is_mixed) const;
  /// The inverse: the cost that a pause of `ms` has time for.
  double affordable_cost(double ms, bool is_mixed) const;

  double cost_per_eden_byte() const { return cost_per_eden_byte_.high(); }
  /// The share of eden that the next pause may have to copy.
  double survival() const;
  double usual_survival() const { return survival_.mean(); }

  void learn_time(double ms, double cost, bool is_mixed);
  void learn_eden(size_t eden_bytes, size_t surviving_bytes, double cost);

 private:
  double pace(bool is_mixed) const;

  Forecast fixed_ms_{0.2};
  Forecast young_pace_{1};
  Forecast mixed_pace_{1};
  // Until it knows better, all of eden is small objects that survive.
  Forecast cost_per_eden_byte_{PauseWork{.objects = 1, .bytes = 16}.cost() / 16};
  Forecast survival_{1};
};

}  // namespace gc
