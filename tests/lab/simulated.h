#pragma once

#include <cmath>
#include <random>

#include "lab/report/analysis.h"

namespace lab {

/// Makes up the runs of an experiment, whose own files are gone.
class Simulated {
 public:
  explicit Simulated(unsigned seed = 1) : random(seed) {}

  struct Config {
    std::string name;
    double factor = 1;  ///< Of every metric.
    double noise = 0.02;
    int runs = 10;
    std::string workload = "w";
    std::string heap = "2x";
    std::string source{};
    Outcome outcome = Outcome::ok;
  };

  /// Gives the runs that it added.
  std::span<Run> add(const Config& config) {
    for (int round = 1; round <= config.runs; round++) {
      auto near = [&](double value) { return value * config.factor * std::exp(config.noise * normal_(random)); };
      results.runs.push_back(
          {.conditions = {config.workload, config.name, config.heap, 16 << 20, "", "gclab", "", config.source},
           .number = round,
           .measured = {.outcome = config.outcome,
                        .wall_ms = near(2000),
                        .cpu_ms = near(2500),
                        .peak_resident_bytes = near(300 << 20),
                        .collections = 50,
                        .pause_total_ms = near(100),
                        .pause_max_ms = near(5)},
           .recording = no_pauses_});
    }
    return std::span(results.runs).last(config.runs);
  }

  std::mt19937 random;
  Results results;

 private:
  std::normal_distribution<double> normal_;
  std::shared_ptr<const Recording> no_pauses_ = std::make_shared<Recording>();
};

inline Difference difference_of(const Analysis& analysis, const char* config, const char* baseline,
                                const Metric& metric = kWallTime, size_t scope = 0) {
  const Scope& where = analysis.scopes()[scope];
  return analysis.difference(*where.find(config), *where.find(baseline), metric);
}

}  // namespace lab
