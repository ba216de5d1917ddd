#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "lab/report/written_results.h"
#include "tests/lab/simulated.h"

namespace lab {
namespace {

using testing::HasSubstr;

Series series_of(const std::map<int, double>& by_round) {
  Series series;
  for (auto [round, value] : by_round) series.add(round, value);
  return series;
}

/// How many of the seeded experiments show any difference.
int count_false_findings(int experiments, auto fill) {
  int found = 0;
  for (int seed = 0; seed < experiments; seed++) {
    Simulated simulated(seed);
    fill(simulated);
    const Analysis analysis(simulated.results);
    bool any = false;
    analysis.for_each_pair([&](const Scope&, const Metric& metric, const Entry& first, const Entry& second) {
      any = any || analysis.difference(first, second, metric).is_shown;
    });
    found += static_cast<int>(any);
  }
  return found;
}

TEST(Differences, ARatioIsFromLogarithmsPairedByRound) {
  // The logarithms differ by 0.1, 0.2 and 0.3, however much the rounds vary. With two degrees of freedom t is 4.303.
  const Series baseline = series_of({{1, 10}, {2, 1000}, {3, 50}, {4, 7}});
  const Series config =
      series_of({{1, 10 * std::exp(0.1)}, {2, 1000 * std::exp(0.2)}, {3, 50 * std::exp(0.3)}, {5, 9}});
  const Difference paired = RatioTest(config, baseline, true, 1e-6).difference();
  EXPECT_NEAR(paired.ratio, std::exp(0.2), 1e-9);
  EXPECT_NEAR(paired.low, std::exp(0.2 - 4.303 * 0.1 / std::sqrt(3)), 1e-4);
  EXPECT_NEAR(paired.high, std::exp(0.2 + 4.303 * 0.1 / std::sqrt(3)), 1e-4);
  EXPECT_NEAR(paired.p, 1 - std::sqrt(12.0 / 14), 1e-9);
  EXPECT_EQ(paired.runs, 3U);
  EXPECT_NEAR(RatioTest(baseline, config, true, 1e-6).difference().low, 1 / paired.high, 1e-9);
}

TEST(Differences, RunsOfTwoFoldersHaveWelchsInterval) {
  // Equal variances of 2.5 in samples of five: a standard error of 1, and t is 2.306 for eight degrees of freedom.
  Series low;
  Series high;
  for (int i = 1; i <= 5; i++) {
    low.add(i, std::exp(i));
    high.add(i, std::exp(i + 2));
  }
  const Difference gap = RatioTest(high, low, false, 1e-6).difference();
  EXPECT_NEAR(std::log(gap.high), 2 + 2.306, 1e-3);
  EXPECT_FALSE(gap.is_paired);
}

TEST(Differences, HolmStepsDownAndStopsAtTheFirstThatFails) {
  auto cutoff = [](std::initializer_list<double> values) {
    Holm holm;
    for (double p : values) holm.add(p);
    return holm.cutoff();
  };
  EXPECT_EQ(cutoff({0.04, 0.016, 0.024, kNotMeasured}), 0.04);
  EXPECT_EQ(cutoff({0.01, 0.03, 0.04}), 0.01);
  EXPECT_LT(cutoff({0.02, 0.02, 0.9}), 0);
}

TEST(Differences, ZerosConstantsAndSingleRunsClaimNoMoreThanTheyCan) {
  Simulated simulated;
  simulated.add({.name = "a", .noise = 0, .runs = 3});
  simulated.add({.name = "same", .noise = 0, .runs = 3});
  simulated.add({.name = "slower", .factor = 1.1, .noise = 0, .runs = 3});
  simulated.add({.name = "once", .factor = 9, .runs = 1});
  simulated.add({.name = "idle", .runs = 3})[1].measured.pause_max_ms = 0;
  for (lab::Run& run : simulated.add({.name = "a page more", .noise = 0, .runs = 3}))
    run.measured.peak_resident_bytes += 128 << 10;
  const Analysis analysis(simulated.results);
  EXPECT_EQ(difference_of(analysis, "same", "a").p, 1);
  EXPECT_TRUE(difference_of(analysis, "slower", "a").is_shown);
  EXPECT_FALSE(difference_of(analysis, "a page more", "a", kMemory).is_shown);
  EXPECT_TRUE(std::isnan(difference_of(analysis, "idle", "a", kLongestPause).ratio));
  EXPECT_THAT(differences_csv(analysis), testing::ContainsRegex("\nw,2x,wall_ms,once,a,[0-9.]+,,,false,,1,false,\n"));
  EXPECT_THAT(differences_csv(analysis), HasSubstr("\nw,2x,wall_ms,slower,a,1.1,1.1,1.1,true,"));
}

TEST(Differences, AtMostSixInAHundredExperimentsOnIdenticalConfigsShowAny) {
  for (auto [configs, runs] : {std::pair{2, 10}, {8, 5}, {4, 2}}) {
    EXPECT_LE(count_false_findings(1000,
                                   [&](Simulated& simulated) {
                                     for (int i = 0; i < configs; i++)
                                       simulated.add({.name = std::to_string(i), .runs = runs});
                                   }),
              60)
        << configs << " configs";
  }
}

TEST(Differences, NorWithDriftSpikesAndMissingRounds) {
  EXPECT_LE(count_false_findings(
                1000,
                [](Simulated& simulated) {
                  for (const char* workload : {"u", "v"}) {
                    for (const char* config : {"a", "b", "c", "d"})
                      simulated.add({.name = config, .runs = 6, .workload = workload});
                  }
                  for (lab::Run& run : simulated.results.runs) {
                    run.measured.wall_ms *= (1 + 0.1 * run.number) * (simulated.random() % 10 == 0 ? 1.7 : 1);
                  }
                  std::erase_if(simulated.results.runs, [&](const lab::Run&) { return simulated.random() % 10 == 0; });
                }),
            60);
}

TEST(Differences, NorBetweenFoldersOfUnequalSizeAndNoise) {
  for (int runs : {3, 12}) {
    EXPECT_LE(count_false_findings(1000,
                                   [&](Simulated& simulated) {
                                     for (const char* config : {"a", "b"}) {
                                       simulated.add({.name = config, .noise = 0.1, .runs = 3, .source = "before"});
                                       simulated.add({.name = config, .runs = runs, .source = "after"});
                                     }
                                   }),
              60)
        << runs << " runs";
  }
}

TEST(Differences, IntervalsCoverTheTrueRatio) {
  int covered = 0;
  for (int seed = 0; seed < 2000; seed++) {
    Simulated simulated(seed);
    simulated.add({.name = "a", .noise = 0.1, .runs = 4});
    simulated.add({.name = "b", .factor = 1.5, .noise = 0.3, .runs = 4});
    const Difference difference = difference_of(Analysis(simulated.results), "b", "a");
    covered += static_cast<int>(difference.low <= 1.5 && 1.5 <= difference.high);
  }
  EXPECT_NEAR(covered, 1900, 30);
}

TEST(Differences, APlantedTenPercentIsFoundInTenRunsAmongManyComparisons) {
  for (auto [configs, workloads, least_found] : {std::tuple{2, 1, 100}, {8, 1, 99}, {10, 4, 90}}) {
    int found = 0;
    for (int seed = 0; seed < 100; seed++) {
      Simulated simulated(seed);
      for (int workload = 0; workload < workloads; workload++) {
        for (int i = 0; i < configs; i++)
          simulated.add({.name = std::to_string(i), .workload = std::to_string(workload)});
      }
      for (lab::Run& run : std::span(simulated.results.runs).first(10)) run.measured.wall_ms *= 1.1;
      found += static_cast<int>(difference_of(Analysis(simulated.results), "0", "1").is_shown);
    }
    EXPECT_GE(found, least_found) << configs << " configs";
  }
}

TEST(Differences, AMeanWeighsWorkloadsAlikeAndLeavesOutWhatFailed) {
  Simulated simulated;
  for (const char* workload : {"u seed=1", "u seed=2", "v", "w"}) {
    const bool is_u = workload[0] == 'u';
    simulated.add({.name = "a", .noise = 0, .workload = workload});
    simulated.add({.name = "b",
                   .factor = is_u ? 4.0 : 1,
                   .noise = 0,
                   .workload = workload,
                   .outcome = workload[0] == 'w' ? Outcome::timeout : Outcome::ok});
    simulated.add(
        {.name = "frail", .workload = workload, .outcome = workload[0] == 'v' ? Outcome::ok : Outcome::crash});
  }
  for (lab::Run& run : simulated.results.runs) {
    if (run.conditions.workload[0] == 'u') run.conditions.workload_setting = run.conditions.workload.substr(2);
  }
  const Analysis analysis(simulated.results);
  EXPECT_NEAR(difference_of(analysis, "b", "a", kWallTime, 4).ratio, 2, 1e-9);
  EXPECT_EQ(scope_sentence(analysis.headline()),
            "These are geometric means over 3 variants of 2 workloads in 2x. They leave out w in 16 MB (2x), which not "
            "every config completed. The ranking leaves out frail, which completed too few of them.");
}

TEST(Percentiles, GoAsFarAsTheSamplesAllow) {
  auto of_count = [](size_t count) {
    std::vector<double> times(count);
    std::ranges::generate(times, [next = 0]() mutable { return ++next; });
    Pool pool;
    pool.add(times);
    return distribution(pool);
  };
  EXPECT_EQ(of_count(10'000).tail[3].value, 9999);
  EXPECT_TRUE(std::isnan(of_count(10'000).tail[0].low)) << "one run gives no interval";
  EXPECT_TRUE(std::isnan(of_count(9999).tail[3].value));
  EXPECT_EQ(of_count(9999).tail[2].value, 9990);
}

TEST(Percentiles, IntervalsCoverTheTruthThoughRunsDiffer) {
  // Each run has a level of its own, so the logarithms are normal with both variances.
  constexpr double kWithin = 0.4;
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  for (auto [between, samples] : {std::pair{0.3, 400}, {0.0, 400}, {0.1, 100}}) {
    for (auto [percent, z] : {std::pair{50.0, 0.0}, {99.0, 2.3263}}) {
      const double truth = std::exp(z * std::hypot(between, kWithin));
      int covered = 0;
      for (int trial = 0; trial < 400; trial++) {
        Pool pool;
        std::vector<double> times(samples);
        for (int run = 0; run < 5; run++) {
          const double level = between * normal(random);
          std::ranges::generate(times, [&] { return std::exp(level + kWithin * normal(random)); });
          pool.add(times);
        }
        const Percentile found = pool.at(percent);
        covered += static_cast<int>(found.low <= truth && truth <= found.high);
      }
      EXPECT_THAT(covered, testing::AllOf(testing::Ge(340), testing::Le(396))) << "p" << percent << ", " << between;
    }
  }
}

}  // namespace
}  // namespace lab
