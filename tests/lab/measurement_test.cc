#include "lab/measurement.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>
#include <random>

#include "lab/experiments/runner.h"
#include "lab/standard_error.h"

namespace lab {
namespace {

using testing::HasSubstr;

/// Reads the text while it is written, in pieces of random sizes.
StandardError follow(const std::string& text) {
  std::filesystem::path file = testing::TempDir() + "stderr-" + std::to_string(getpid());
  std::ofstream out(file);
  StandardError errors(file);
  std::mt19937 random(text.size());
  for (size_t at = 0, size = 0; at < text.size(); at += size) {
    size = 1 + random() % 30;
    out << text.substr(at, size) << std::flush;
    errors.read_on();
  }
  errors.read_to_end();
  std::filesystem::remove(file);
  return errors;
}

TEST(StandardError, TellsADeathFromAMention) {
  const std::string error = "java.lang.OutOfMemoryError: Java heap space\n";
  const std::string other = "Exception in thread \"t\" java.lang.IllegalStateException\n\tat A.run(A.java:1)\n";
  for (const std::string& text :
       {"Exception in thread \"t\" " + error, "Exception in thread \"t\" progress 5\n" + error,
        other + "Caused by: " + error, "Terminating due to " + error,
        std::string(
            "\nException: java.lang.OutOfMemoryError thrown from the UncaughtExceptionHandler in thread \"t\"")}) {
    EXPECT_TRUE(follow(text).tells_of_death_by_memory()) << text;
  }
  for (const std::string& text : {error + "\tat A.run(A.java:1)\n", "caught " + error, other, other + error}) {
    EXPECT_FALSE(follow(text).tells_of_death_by_memory()) << text;
  }
}

TEST(StandardError, NamesWhatIsWrongWithMarkers) {
  auto mistake = [](const std::string& text) { return follow(text).markers().mistake_for(10, 20); };
  const std::string from = "gclab.measured_from_ns=12000000\n";
  EXPECT_EQ(mistake(""), "");
  EXPECT_EQ(mistake("INFO " + from + "gclab.measured_to_ns=13000000\r\n"), "");
  EXPECT_THAT(mistake(from + "gclab.measured_to_ns=11000000"), HasSubstr("is not later than"));
  EXPECT_THAT(mistake(from + "gclab.measured_to_ns=21000000"), HasSubstr("after the end of the run"));
  EXPECT_THAT(mistake(from + "gclab.measured_from_ns=13000000"), HasSubstr("twice"));
  EXPECT_THAT(mistake("gclab.measured_from_ns=\n"), HasSubstr("not a number"));
  EXPECT_THAT(mistake("gclab.iteration_ns=5\n"), HasSubstr("none of its iterations"));
}

Measurement read_back(const Table::Row& row) {
  std::vector<std::string> header;
  std::vector<std::string> fields;
  for (const Table::Field& field : row) {
    header.push_back(field.column);
    fields.push_back(field.value);
  }
  return read_measurement({header, fields, "row"});
}

TEST(Measurement, KeepsItsFiguresAndItsFormat) {
  Table::Row row = fields_of(Measurement{.cpu_ms = 7, .sweep_cpu_ms = 2, .starved = true, .iteration_ms = {3.5, 1}});
  Measurement read = read_back(row);
  EXPECT_TRUE(read.format == 2 && read.starved && read.sweep_cpu_ms == 2);
  EXPECT_THAT(read.iteration_ms, testing::ElementsAre(3.5, 1));

  std::erase_if(row,
                [](const Table::Field& field) { return field.column == "format" || field.column == "sweep_cpu_ms"; });
  read = read_back(fields_of(read_back(row)));
  EXPECT_TRUE(read.format == 1 && read.cpu_ms == 7 && std::isnan(read.sweep_cpu_ms));
}

TEST(RepeatBudget, NeverMakesAnExperimentMuchLonger) {
  constexpr int kRuns = 1000;
  std::mt19937 random(1);
  for (double busy : {0.02, 0.3, 0.5, 0.9, 1.0}) {
    RepeatBudget budget;
    int made = 0;
    int left_starved = 0;
    for (int run = 0; run < kRuns; run++) {
      bool is_starved = true;
      for (int attempts = 0; is_starved && (attempts == 0 || budget.spend(attempts)); attempts++, made++) {
        is_starved = std::bernoulli_distribution(busy)(random);
      }
      if (!is_starved) budget.earn();
      left_starved += is_starved ? 1 : 0;
    }
    EXPECT_LE(made, busy == 1 ? kRuns + 2 : kRuns * 3 / 2 + 2) << busy;
    EXPECT_EQ(left_starved == 0, busy < 0.1) << busy;
  }
}

}  // namespace
}  // namespace lab
