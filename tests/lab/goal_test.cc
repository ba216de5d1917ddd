#include <gmock/gmock.h>

#include <random>

#include "lab/experiments/confirmation.h"

namespace lab {
namespace {

using testing::HasSubstr;

/// Runs whose CPU times are those of the configs, with 2% of noise.
class Goals : public testing::Test {
 protected:
  Confirmation choose(const std::vector<double>& cpu_ms, const std::string& goal, bool starved = false) {
    auto make = [&](const Trial& trial, const Trial& /*leader*/) {
      lab::Run run{.conditions = {"w", std::to_string(trial.contender), "8m"}, .number = trial.run};
      run.measured.wall_ms = run.measured.cpu_ms = cpu_ms[trial.contender] * noise_(random_);
      run.measured.starved = starved;
      return run;
    };
    const Experiment experiment{.name = "", .json = ""};
    std::map<Trial, lab::Run> runs;
    for (size_t config = 0; config < cpu_ms.size(); config++) {
      for (Trial trial{0, 0, config, 1}; trial.run <= experiment.runs; trial.run++) runs[trial] = make(trial, trial);
    }
    return confirm(experiment, read_goal(gc::JsonValue::parse(goal, "goal"), false), runs, make);
  }

 private:
  std::mt19937 random_{1};
  std::lognormal_distribution<> noise_{0, 0.02};
};

TEST_F(Goals, TheBestOfEqualsIsSeldomSaidToLeadAndGetsAnUnbiasedFigure) {
  constexpr int kExperiments = 1000;
  int leads = 0;
  double sum = 0;
  for (int i = 0; i < kExperiments; i++) {
    const Confirmation confirmation = choose(std::vector(20, 100.0), R"({"least": "cpu_ms"})");
    const std::vector<std::string> row = parse_csv(confirmation.table.csv())[1];
    leads += row[4] == "true" ? 1 : 0;
    sum += std::stod(row[5]);
  }
  EXPECT_LE(leads, kExperiments / 100);
  // The runs that chose it would give about 98.3.
  EXPECT_NEAR(sum / kExperiments, 100, 0.2);
}

TEST_F(Goals, ARealLeadIsConfirmed) {
  const Choice choice = choose({130, 100, 125}, R"({"least": "cpu_ms"})").choices.at(0);
  EXPECT_EQ(choice.config, "1");
  EXPECT_TRUE(choice.is_confirmed);
  EXPECT_THAT(choice.text, testing::ContainsRegex("confirm it: .* the next best, 2, .* shown to be more"));
}

TEST_F(Goals, StarvedRunsConfirmNothingAboutWallTime) {
  const Choice choice = choose({130, 100}, R"({"least": "wall_ms"})", true).choices.at(0);
  EXPECT_FALSE(choice.is_confirmed);
  EXPECT_THAT(choice.text, HasSubstr("too busy"));
  EXPECT_TRUE(choose({130, 100}, R"({"least": "cpu_ms"})", true).choices.at(0).is_confirmed);
}

}  // namespace
}  // namespace lab
