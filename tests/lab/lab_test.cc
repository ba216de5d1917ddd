#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "lab/experiments/experiment.h"
#include "lab/experiments/minimum_heap.h"
#include "lab/files.h"
#include "lab/report/figures/figure_data.h"
#include "lab/report/sheet.h"
#include "lab/report/written_results.h"

namespace lab {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class Lab : public testing::Test {
 protected:
  Lab() { fs::create_directories(folder); }
  ~Lab() override { fs::remove_all(folder); }

  Experiment read(const std::string& json) {
    write_file(folder / "e.json", json);
    return read_experiment(folder / "e.json");
  }

  void expect_refusal(const std::string& members, const std::string& message) {
    EXPECT_THAT([&] { read(R"({"workloads": ["mutator"], )" + members + "}"); },
                testing::ThrowsMessage<gc::InputError>(testing::AllOf(HasSubstr("e.json:1:"), HasSubstr(message))));
  }

  /// A run of 100 ms with pauses of these lengths.
  lab::Run stored_run(const std::string& config, Outcome outcome, const std::vector<double>& pauses) {
    lab::Run run{.conditions = {"w", config, "1m", 1 << 20}, .folder = std::to_string(stored_runs_++)};
    run.place = folder / run.folder;
    run.measured = {.outcome = outcome, .wall_ms = 100, .pause_total_ms = std::reduce(pauses.begin(), pauses.end())};
    std::vector<std::string> items;
    items.reserve(pauses.size());
    for (double pause : pauses)
      items.push_back(fmt::format(R"({{"start_ms": {}, "duration_ms": {}}})", 20 * items.size(), pause));
    fs::create_directories(folder / run.folder);
    write_file(
        folder / run.folder / kStatisticsFile,
        fmt::format(R"({{"format": 1, "wall_ms": 100, "allocated_bytes": 9, "pauses": [{}]}})", fmt::join(items, ",")));
    return run;
  }

  const fs::path folder = fs::temp_directory_path() / fmt::format("gclab-lab-test-{}", getpid());

 private:
  int stored_runs_ = 0;
};

TEST_F(Lab, ReadsAnExperiment) {
  write_file(folder / "tuned.json", R"({"collector": "generational"})");
  Experiment experiment = read(
      "\xef\xbb\xbf// A comment\r\n"
      R"({"workloads": ["h2", {"name": "mine", "java": ["-jar", "app.jar"]}], "runs": 7, "seed": 3,
          "configs": ["copying", "tuned.json", {"name": "inline", "collector": "copying"}],
          "heaps": ["2x", "1.5 X", "64 MB", 1048576]})");
  EXPECT_EQ(experiment.workloads[1].name, "mine");
  auto named = [](const char* name) { return testing::Field(&Contender::name, name); };
  EXPECT_THAT(experiment.contenders, ElementsAre(named("copying"), named("tuned"), named("inline")));
  using testing::FieldsAre;
  EXPECT_THAT(experiment.heaps, ElementsAre(FieldsAre("2x", 0, 2, false), FieldsAre("1.5x", 0, 1.5, false),
                                            FieldsAre("64m", 64 << 20, 0, false), FieldsAre("1m", 1 << 20, 0, false)));
  EXPECT_EQ(experiment.runs, 7);
  EXPECT_EQ(experiment.seed, 3);
}

TEST_F(Lab, NamesMistakesInAnExperiment) {
  expect_refusal(R"("config": ["copying"])", R"(did you mean "configs"?)");
  expect_refusal(R"("configs": ["coping"])", R"(did you mean "copying"?)");
  expect_refusal(R"("configs": [])", "must not be empty");
  expect_refusal(R"("configs": ["copying", "copying"])", "twice");
  expect_refusal(R"("configs": ["copying"], "heaps": ["64m", "65536k"])", "twice");
  expect_refusal(R"("configs": ["copying"], "runs": 0)", "from 1 to");
  expect_refusal(R"("configs": ["copying", "epsilon"], "runs": 1000000)", "2000000 runs");
  for (const char* heap : {"x", "0x", "-2x", "2,5x", "nanx", "1e9x"}) {
    expect_refusal(fmt::format(R"("configs": ["copying"], "heaps": ["{}"])", heap), R"(as in "2.5x")");
  }
}

TEST_F(Lab, EachRoundHasEveryCombinationInItsOwnOrder) {
  Experiment experiment = read(R"({"workloads": ["mutator", "h2"], "configs": ["copying", "epsilon", "mark-sweep"],
                                   "heaps": ["2x", "8m"], "runs": 4})");
  std::vector<Trial> trials = schedule(experiment);
  EXPECT_EQ(std::set(trials.begin(), trials.end()).size(), 48U);
  ASSERT_EQ(trials.size(), 48U);
  std::map<int, std::vector<size_t>> orders;
  for (size_t i = 0; i < trials.size(); i++) {
    EXPECT_EQ(trials[i].run, static_cast<int>(1 + i / 12));
    orders[trials[i].run].push_back(trials[i].contender);
  }
  EXPECT_NE(orders[1], orders[2]);
  EXPECT_EQ(schedule(experiment), trials);
}

TEST_F(Lab, BisectionEndsJustAboveAnyThreshold) {
  std::mt19937_64 random(1);
  constexpr size_t kEnough = size_t{6} << 30;
  for (int i = 0; i < 2000; i++) {
    size_t needed = 1 + (random() % kEnough >> random() % 24);
    int probes = 0;
    size_t found = bisect(kEnough, [&](size_t bytes) { return ++probes > 0 && bytes >= needed; });
    ASSERT_GE(found, needed);
    ASSERT_LE(found - needed, std::max<size_t>(found / 32, 64 << 10));
    ASSERT_LE(probes, 19);
  }
}

TEST_F(Lab, IntervalsAreStudentsT) {
  // From a table of t at 97.5%: 12.706 for one degree of freedom, and 2.776 for four.
  EXPECT_NEAR(estimate(std::vector{1.0, 3.0}).margin, 12.706, 1e-3);
  Estimate five = estimate(std::vector{1.0, 2.0, 3.0, 4.0, 5.0});
  EXPECT_EQ(five.mean, 3);
  EXPECT_NEAR(five.margin, 2.776 * std::sqrt(0.5), 1e-3);
  EXPECT_TRUE(std::isnan(estimate(std::vector{4.0}).margin));
  EXPECT_TRUE(std::isnan(estimate({}).mean));
}

TEST_F(Lab, PausesArePooledAndFailuresStayOut) {
  Results results{.runs = {stored_run("a", Outcome::ok, {1, 2, 3}), stored_run("a", Outcome::ok, {14}),
                           stored_run("a", Outcome::wrong_output, {90}), stored_run("b", Outcome::timeout, {})}};
  std::vector<Group> groups = summarise(results.runs);
  const std::vector<Summary>& summaries = groups.at(0).summaries;
  ASSERT_EQ(summaries.size(), 2U);
  EXPECT_THAT(summaries[0].pauses, testing::FieldsAre(4, 1, 1, 2, 3, 14, 14, testing::_));
  EXPECT_DOUBLE_EQ(summaries[0].throughput.mean, 0.9);
  EXPECT_EQ(summaries[0].outcomes_text(), "2 ok, 1 wrong-output");
  EXPECT_THAT(summary_csv(Analysis(results)), HasSubstr("\nw,b,1048576,1m,0,0,1,0,0,,,,"));
}

TEST_F(Lab, StatisticsMergeOverlappingPausesAndMustBeWhole) {
  std::string json =
      R"({"format": 1, "summary": {"mmu": [{"value": 1}]}, "wall_ms": 50, "allocated_bytes": 7, "pauses": [
      {"start_ms": 1, "duration_ms": 4, "phases": [{"ms": 1}]}, {"start_ms": 3, "duration_ms": 4},
      {"start_ms": 20, "duration_ms": 2}], "provenance": {"cores": "2"}})";
  write_file(folder / "s.json", json);
  Recording statistics = read_recording(folder / "s.json");
  EXPECT_THAT(statistics.pause_lengths(), ElementsAre(6, 2));
  EXPECT_EQ(statistics.provenance["cores"], "2");

  statistics.restrict_to(5, 50);
  EXPECT_THAT(statistics.pause_lengths(), ElementsAre(2, 2));
  EXPECT_EQ(statistics.startup_pause_ms, 4);
  EXPECT_EQ(statistics.wall_ms, 45);

  write_file(folder / "s.json", json.substr(0, json.size() - 1));
  EXPECT_THROW(read_recording(folder / "s.json"), gc::InputError);
}

TEST_F(Lab, LatencyIncludesTheWaitSinceARequestWasDue) {
  write_file(folder / "r.csv", "due_ns,start_ns,end_ns\n0,0,9000000\n1000000,9000000,11000000\n");
  RequestTimes times;
  read_requests(folder / "r.csv", times);
  EXPECT_THAT(times.service_ms, ElementsAre(9, 2));
  EXPECT_THAT(times.latency_ms, ElementsAre(9, 10));
}

/// Takes each run's config and output as a letter, and gives + for each run that is still ok.
std::string verdicts(std::string_view configs, std::string_view outputs) {
  Results results;
  std::vector<Run>& runs = results.runs;
  runs.resize(configs.size());
  for (size_t i = 0; i < runs.size(); i++) {
    runs[i].conditions = {"w", {configs[i]}, "1m", 0};
    runs[i].measured.output_digest = {outputs[i]};
  }
  check_outputs(results);
  std::string marks;
  for (const Run& run : runs) marks += run.measured.outcome == Outcome::ok ? '+' : '-';
  return marks;
}

TEST_F(Lab, TheOutputOfMostConfigsIsRight) {
  EXPECT_EQ(verdicts("abc", "xxx"), "+++");
  EXPECT_EQ(verdicts("abc", "yxx"), "-++");
  EXPECT_EQ(verdicts("aabb", "xxxy"), "+++-");
  EXPECT_EQ(verdicts("aaabc", "yyyxx"), "---++");
  EXPECT_EQ(verdicts("ab", "xy"), "--");
}

TEST_F(Lab, TextStaysText) {
  Table table;
  table.add({text_field("name", R"(=SUM(1,"<b>"))"), number_field("change", -1.5, 1)});
  table.add({text_field("name", "é"), number_field("change", kNotMeasured, 1)});
  EXPECT_EQ(table.csv(), "name,change\n\"'=SUM(1,\"\"<b>\"\")\",-1.5\né,\n");
  EXPECT_EQ(table.text(), "name           change\n=SUM(1,\"<b>\")    -1.5\né\n");
  EXPECT_EQ(slug("../a b"), ".._a_b");

  Sheet marked{"name", "Title", "Caption"};
  marked.add({}, {{{"a_b"}, {"[1]\\input{x}%\n|<i>"}}, {{"ms", true}, {"1 ± 2"}}});
  EXPECT_THAT(marked.latex(300),
              HasSubstr(R"({[}1]\textbackslash{}input\{x\}\% \textbar{}\textless{}i\textgreater{} & 1 $\pm$ 2 \\)"));
  EXPECT_EQ(marked.markdown(), "| a\\_b | ms |\n|---|--:|\n| \\[1\\]\\\\input{x}% \\|\\<i\\> | 1 ± 2 |\n\nCaption\n");
}

TEST_F(Lab, RunsReadBackWhateverTheirNamesAndWhereverTheFileIsCut) {
  std::mt19937 random(1);
  std::vector<lab::Run> runs(30);
  for (lab::Run& run : runs) {
    for (int i = 0; i < 4; i++) run.conditions.config += "a,\"'=\n\r "[random() % 8];
    run.measured.wall_ms = random() % 1000 / 8.0;
  }
  const std::string text = runs_csv(runs);
  for (size_t length : {text.size(), text.size() - 1, text.size() / 2, text.size() / 3}) {
    write_file(folder / "runs.csv", text.substr(0, length));
    std::vector<lab::Run> read = read_runs(folder / "runs.csv", folder);
    EXPECT_TRUE(text.substr(0, length).starts_with(runs_csv(read)));
    EXPECT_TRUE(read.size() == runs.size() || runs_csv(std::span(runs).first(read.size() + 1)).size() > length);
    EXPECT_EQ(read.back().conditions, runs[read.size() - 1].conditions);
  }
}

TEST_F(Lab, ASweepMultipliesTheConfigsThatHaveItsOptions) {
  Experiment experiment =
      read(R"({"workloads": ["mutator", "h2"], "configs": ["generational", "copying", "libgc", "hotspot"],
                                   "sweep": {"nursery": ["1 MB", "4m"], "max_tenuring_threshold": [1, 15]}, "runs": 1})");
  ASSERT_EQ(experiment.contenders.size(), 7U);
  EXPECT_EQ(experiment.contenders[1].name, "generational nursery=1m max_tenuring_threshold=15");
  EXPECT_THAT(gc::write_config(experiment.contenders[2].config),
              HasSubstr(R"("new_size":4194304,"max_new_size":4194304,"max_tenuring_threshold":1})"));
  EXPECT_EQ(schedule(experiment).size(), 12U);

  expect_refusal(R"("configs": ["copying"], "sweep": {"nursery": ["1m"]})", "unknown option");
  expect_refusal(R"("configs": ["generational"], "sweep": {"max_tenuring_threshold": [99]})", "0 to 15");
  expect_refusal(R"("configs": ["generational"], "sweep": {"nursery": ["1m", "1024k"]})", "twice");
  expect_refusal(R"("configs": ["hotspot"])", "can run none");
  expect_refusal(R"("configs": [{"name": "h", "hotspot": [], "jdk": "."}])", "not a JDK");
}

/// Runs whose own files are gone.
void add_runs(std::vector<Run>& runs, const std::string& workload, const std::string& config,
              const std::vector<double>& walls, double paused = 1, Outcome outcome = Outcome::ok) {
  for (double wall : walls) {
    runs.push_back({.conditions = {workload, config, "2x", 1 << 20, "", "gclab"},
                    .measured = {.outcome = outcome, .wall_ms = wall, .pause_total_ms = paused}});
  }
}

TEST_F(Lab, LowerBoundOverheadIsAsInItsPaper) {
  std::vector<lab::Run> runs;
  add_runs(runs, "w", "a", {108.33}, 4.46);
  add_runs(runs, "w", "b", {108.12}, 2.75);
  add_runs(runs, "w", "c", {218.72}, 0.03);
  add_runs(runs, "w", "compiled", {5}, 1);
  runs.back().conditions.runtime = "hotspot";
  std::vector<Summary> summaries = summarise(runs)[0].summaries;
  EXPECT_NEAR(summaries[0].overhead_wall.mean, 1.043, 5e-4);
  EXPECT_NEAR(summaries[1].overhead_wall.mean, 1.041, 5e-4);
  EXPECT_NEAR(summaries[2].overhead_wall.mean, 2.106, 5e-4);
  EXPECT_EQ(summaries[3].overhead_wall.mean, 1.25);
}

TEST_F(Lab, FiguresHaveExactUtilisationAndNameWhatIsMissing) {
  std::vector<lab::Run> runs = {stored_run("a", Outcome::ok, {}), stored_run("b", Outcome::timeout, {})};
  write_file(runs[0].place / kStatisticsFile, R"({"format": 1, "wall_ms": 100, "pauses": [
      {"start_ms": 10, "duration_ms": 10}, {"start_ms": 30, "duration_ms": 10}]})");
  const Results results{.runs = runs};
  const Analysis analysis(results);
  Datasets data(analysis);
  add_recordings(data, analysis);
  auto csv = [&](std::string_view name) { return data.table({name, Reach::panels}, select(analysis, {})).csv(); };
  // At 17.78 ms a window holds one pause, and at 31.62 ms both; the worst longer than 17.78 ms is 30 ms.
  for (const char* row : {",10,0,,\n", ",17.78,43.7659,", ",31.62,36.7544,", ",100,80,", ",,,,1 timeout\n"}) {
    EXPECT_THAT(csv("mmu"), HasSubstr(row));
  }
  EXPECT_THAT(csv("bmu"), HasSubstr(",17.78,33.3333,"));
  EXPECT_EQ(data.find("latency"), nullptr);
}

}  // namespace
}  // namespace lab
