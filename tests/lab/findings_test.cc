#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>
#include <regex>

#include "gc/config/input.h"
#include "lab/files.h"
#include "lab/report/tables.h"
#include "lab/report/written_results.h"
#include "tests/lab/simulated.h"
#include "workloads/process.h"

namespace lab {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Report : public testing::Test, public Simulated {
 protected:
  Report() { fs::create_directories(folder); }
  ~Report() override { fs::remove_all(folder); }

  std::map<std::string, std::string> files(const std::string& baseline = "", std::optional<double> width = {}) const {
    const Analysis analysis(results, baseline);
    return result_files(analysis, findings_of(analysis), width);
  }
  Findings findings() const { return findings_of(Analysis(results)); }
  std::string text() const { return files().at("findings.md"); }

  void give_file(lab::Run& run, const char* name, const std::string& content) const {
    run.place = folder / run.conditions.config;
    fs::create_directories(run.place);
    write_file(run.place / name, content);
  }

  /// Configs that are each a little slower than the last.
  void add_many(const std::vector<std::string>& names, int workloads) {
    for (int workload = 0; workload < workloads; workload++) {
      for (const char* heap : {"2x", "4x"}) {
        double factor = 1 + workload;
        for (const std::string& name : names) {
          add({.name = name,
               .factor = factor *= 1.04,
               .runs = 5,
               .workload = fmt::format("workload-{}", "uvwxyz"[workload]),
               .heap = heap});
        }
      }
    }
  }

  const fs::path folder = fs::temp_directory_path() / fmt::format("gclab-findings-test-{}", getpid());
};

std::vector<std::string> names(int count) {
  std::vector<std::string> all(count);
  for (int i = 0; i < count; i++) all[i] = fmt::format("config-{:c}{:c}", 'a' + i / 26, 'a' + i % 26);
  return all;
}

TEST_F(Report, AVerdictNamesItsSubjectAndSaysWhetherItIsShown) {
  add({.name = "copying", .factor = 1.11, .noise = 0});
  add({.name = "generational", .noise = 0});
  Verdict time = findings().verdicts.at(0);
  EXPECT_EQ(time.text, "generational had the least wall time, 2000 ms. copying took 1.11x as long as generational.");
  EXPECT_EQ(time.headline, "generational");
  EXPECT_THAT(findings().warnings, testing::IsEmpty());

  add({.name = "twin", .noise = 0});
  time = findings().verdicts.at(0);
  EXPECT_THAT(time.text, HasSubstr("2000 ms, but no difference from twin was shown. copying took"));
  EXPECT_EQ(time.status, Verdict::Status::not_shown);
  EXPECT_EQ(time.headline, "generational or twin");
  EXPECT_THAT(text(), AllOf(HasSubstr("\n| twin | 1 |"), HasSubstr("\n| copying | 3 |")));
}

TEST_F(Report, EachNumberOfAVerdictIsInTheRankingUnderTheSameName) {
  add_many(names(6), 2);
  for (const char* baseline : {"", "config-ac"}) {
    const Analysis analysis(results, baseline);
    for (const Scope& scope : analysis.scopes()) {
      const Sheet sheet = ranked_sheet(analysis, scope);
      auto cell = [&](const std::string& config, const std::string& column) {
        size_t index = std::ranges::find(sheet.columns, column, &Sheet::Column::name) - sheet.columns.begin();
        return std::ranges::find(sheet.rows, config, &Sheet::Row::config)->cells.at(index).text;
      };
      // The subject of a sentence comes first, and the name of a figure just before it.
      static const std::regex kToken(
          R"((?:^|\. )(config-\w+)|([\d.]+)x|(wall time|CPU time|\w+ pause|peak memory|throughput)(?:,| of) ([\d.]+) ?(ms|MB|%)|\d+ more|(\d))");
      for (const Verdict& verdict : verdicts_of(analysis, scope)) {
        std::string subject;
        int numbers = 0;
        for (std::sregex_iterator each(verdict.text.begin(), verdict.text.end(), kToken), end; each != end; ++each) {
          const std::smatch& token = *each;
          EXPECT_FALSE(token[6].matched) << verdict.text;
          if (token[1].matched) subject = token[1];
          if (token[2].matched)
            EXPECT_THAT(cell(subject, fmt::format("{} ratio", verdict.metric.name)), HasSubstr(token.str()));
          if (token[3].matched)
            EXPECT_EQ(cell(subject, fmt::format("{} ({})", token.str(3), token.str(5))), token.str(4));
          numbers += static_cast<int>(token[2].matched || token[3].matched);
        }
        EXPECT_GE(numbers, 2) << verdict.text;
      }
    }
  }
}

TEST_F(Report, TheTopIsBriefWithThirtyConfigs) {
  add_many(names(30), 3);
  const std::string top = text().substr(0, text().find("\n## "));
  EXPECT_LT(std::ranges::count(top, ' '), 250) << top;
  EXPECT_THAT(top, HasSubstr("**Few runs.** With 5 runs of each config, and 19575 comparisons"));
}

TEST_F(Report, StarvedRunsComeFirstAndNothingIsRankedByWallTimeOrPauses) {
  add({.name = "a"})[3].measured.starved = true;
  add({.name = "b", .factor = 2});
  EXPECT_THAT(text(), AllOf(StartsWith("- **The machine was too busy.**"), HasSubstr("a had the least CPU time"),
                            Not(HasSubstr("least wall time")), Not(HasSubstr("most briefly")),
                            HasSubstr("rank is by CPU time")));
  EXPECT_THAT(files().at("differences.csv"), Not(testing::ContainsRegex("(wall_ms|pause_[a-z_]*),b,a,[0-9.,]*,true")));
}

TEST_F(Report, AConfigThatFailedOrNeverPausedIsNotTheLeast) {
  add({.name = "frail", .factor = 0.1})[0].measured.outcome = Outcome::out_of_memory;
  add({.name = "a"});
  add({.name = "b", .factor = 2});
  for (lab::Run& run : add({.name = "epsilon", .factor = 3}))
    run.measured.pause_max_ms = run.measured.pause_total_ms = 0;
  EXPECT_EQ(findings().verdicts.at(0).best, "a");
  EXPECT_THAT(findings().verdicts.at(2).text, StartsWith("epsilon never paused. Of the others, a paused most briefly"));
}

TEST_F(Report, ALoneFileIsNotSaidToHaveEndedWell) {
  for (const char* name : {"one", "other"}) {
    lab::Run& run = add({.name = name, .runs = 1})[0];
    run.conditions.runtime = "";
    run.measured.outcome_is_known = false;
  }
  EXPECT_THAT(text(),
              AllOf(Not(HasSubstr("ended well")), Not(HasSubstr("least wall time")), HasSubstr("does not tell how")));
  for (const auto& [name, content] : files()) EXPECT_THAT(content, Not(HasSubstr("95% interval"))) << name;
}

TEST_F(Report, ALogThatLacksPausesIsNotTheLeast) {
  add({.name = "partial", .factor = 0.1, .runs = 1})[0].recording =
      std::make_shared<Recording>(Recording{.caveats = {"leaves out pacing"}});
  add({.name = "a", .runs = 1});
  add({.name = "b", .factor = 2, .runs = 1});
  EXPECT_EQ(findings().verdicts.at(2).best, "a");
  EXPECT_THAT(text(), HasSubstr("The log of partial leaves out pacing."));
}

TEST_F(Report, FailuresExplainThemselves) {
  lab::Run* run = add({.name = "right", .runs = 1}).data();
  give_file(*run, kOutputFile, "same\nsum 12\n");
  run = add({.name = "wrong", .runs = 1, .outcome = Outcome::wrong_output}).data();
  run->measured.output_digest = "other";
  give_file(*run, kOutputFile, "same\nsum 13\xff\x1b\n");
  run = add({.name = "broken", .runs = 2, .outcome = Outcome::crash}).data();
  run->measured.exit_status = 139;
  give_file(*run, kErrorsFile, "first\n# lost <an> object\n");
  add({.name = "slow", .runs = 1, .outcome = Outcome::timeout})[0].measured.timeout_seconds = 2.5;
  EXPECT_THAT(text(),
              AllOf(StartsWith("- **Failed runs.** 1 of 5 runs ended well. wrong printed the wrong output on w"),
                    HasSubstr("Line 2 is the first that differs from run 1 of right.\n\n    this run:  sum 13 \n    "
                              "expected:  sum 12\n"),
                    HasSubstr("in 2 of 2 runs. Its exit status was 139, which is the signal SIGSEGV."),
                    HasSubstr("\n    first\n    # lost <an> object\n"), HasSubstr("time limit of 2.5 s")));
}

TEST_F(Report, AConfigThatNowFailsIsTheFirstFinding) {
  add({.name = "mine", .source = "before"});
  add({.name = "other", .noise = 0, .source = "before"});
  add({.name = "mine", .source = "after", .outcome = Outcome::crash});
  add({.name = "other", .factor = 0.8, .noise = 0, .source = "after"});
  EXPECT_THAT(text(),
              AllOf(StartsWith("- **Now failing.** mine ended well on w in 16 MB (2x) in before, but crashed in after"),
                    HasSubstr("other (after) took 0.80x as long as other (before) on w")));
  EXPECT_THAT(files().at("tables/changes.md"), HasSubstr("| other (after) | other (before) | 0.80x |"));
}

TEST_F(Report, FoldersWithNothingInCommonGiveTheReason) {
  add({.name = "mine", .source = "before"});
  add({.name = "mine", .heap = "64m", .source = "after"});
  EXPECT_THAT(text(), HasSubstr("The folders have no heap in common: after has 64m, against 2x."));
}

TEST_F(Report, FiguresOfTwoFormatsOrBaselinesAreNeverMixedSilently) {
  for (lab::Run& run : add({.name = "mine", .source = "old"})) run.measured.format = 1;
  add({.name = "mine", .source = "new"});
  EXPECT_THAT(text(), HasSubstr("**Two formats.** The figures of mine (old) are in format 1"));
  EXPECT_THAT(files().at("tables/cpu-time.tex"), HasSubstr("mine (old) are in format 1"));
  EXPECT_THAT(files().at("differences.csv"), HasSubstr(",formats 1 and 2 differ in meaning\n"));
  EXPECT_THAT(files().at("tables/overheads.md"),
              HasSubstr("| wall time overhead on gclab, format 1 | wall time overhead on gclab, format 2 |"));
}

TEST_F(Report, ItSaysWhenRunsCannotCarryAConclusion) {
  for (lab::Run& run : add({.name = "brief", .factor = 0.05})) run.measured.collections = 3;
  for (const auto& [name, iterations] :
       {std::pair{"cold", std::vector{9.0}}, {"warming", {9, 5, 3}}, {"warm", {9, 3, 3}}}) {
    for (lab::Run& run : add({.name = name})) {
      run.conditions.runtime = "hotspot 17";
      run.measured.startup_ms = 50;
      run.measured.iteration_ms = iterations;
    }
  }
  EXPECT_THAT(text(), AllOf(HasSubstr("**Short runs.**"), HasSubstr("**Few collections.** Runs of w on brief made"),
                            HasSubstr("**Cold JIT.** cold ran"), HasSubstr("**JIT not warmed up.** warming had")));
  EXPECT_THAT(text(), Not(HasSubstr("**Few runs.**")));
  EXPECT_THAT(findings().verdicts.at(0).text, HasSubstr("cold and warming had not warmed up"));
}

TEST_F(Report, TheCollectorsTimeIsShownInItsParts) {
  for (lab::Run& run : add({.name = "a", .runs = 1})) {
    for (size_t i = 0; i < kCollectorParts.size(); i++) run.measured.*kCollectorParts[i].member = 101 + i;
    run.measured.collector_cpu_ms = 621;
  }
  EXPECT_THAT(files().at("tables/collector-time.md"),
              AllOf(HasSubstr("| a | 621 | 101 | 102 | 103 | 104 | 105 | 106 |"), HasSubstr("inlined fast paths")));
}

TEST_F(Report, ABaselineNormalisesAPivotedTableWithAGeometricMean) {
  for (auto [workload, factor] : {std::pair{"u", 0.5}, {"v", 50.0}}) {
    add({.name = "a", .noise = 0, .workload = workload});
    add({.name = "b|c", .factor = factor, .noise = 0, .workload = workload});
  }
  EXPECT_THAT(files("b|c").at("tables/wall-time.md"), StartsWith("| heap | workload | a | b\\|c |\n|---|---|--:|--:|\n"
                                                                 "| 2x | u | 2.00x | 1 |\n| 2x | v | 0.0200x | 1 |\n"
                                                                 "| 2x | geomean | 0.20x | 1 |\n"));
  EXPECT_THAT([&] { files("b-d"); }, testing::ThrowsMessage<gc::InputError>(HasSubstr("--baseline: unknown config")));
}

TEST_F(Report, LatexTablesFitAColumnOfAPaper) {
  if (workloads::run_process({.words = {"pdflatex", "--version"}}).status != 0) GTEST_SKIP() << "needs pdflatex";
  add_many({"mark-sweep", "copying", "mark-compact", "generational", "parallel", "cms", "g1", "immix", "tri-color",
            "ref-count", "generational nursery=2m max_tenuring_threshold=15",
            "HotSpot MaxGCPauseMillisWWWWWWWWWWWWWWWWWWWWWWWWWWWWW", R"([é] \input{x} 100% <a&b> #1 $~^ --x *"|)"},
           3);
  for (lab::Run& run : std::span(results.runs).first(8)) run.measured.outcome = Outcome::out_of_memory;
  std::string body;
  for (const char* baseline : {"", "g1"}) {
    for (const auto& [name, content] : files(baseline, 3.33 * 72)) {
      EXPECT_THAT(result_file_names(), testing::Contains(name));
      if (name.ends_with(".tex")) body += "\n" + content;
    }
  }
  write_file(folder / "pivot.tex", files("g1", 3.33 * 72).at("tables/wall-time.tex"));
  body += R"(\begin{table}\centering\caption{Time}\input{pivot}\end{table}
             \sbox0{\input{pivot}}\ifdim\wd0>\columnwidth\errmessage{too wide as a box}\fi)";
  write_file(folder / "paper.tex", R"(\documentclass[twocolumn]{article}
\setlength{\columnsep}{0.34in}\setlength{\textwidth}{7in}\begin{document})" +
                                       body + "\n\\end{document}\n");
  const auto result = workloads::run_process(
      {.words = {"pdflatex", "-halt-on-error", "paper.tex"}, .output = folder / "output.txt", .directory = folder});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(workloads::read_text(folder / "output.txt"),
              AllOf(HasSubstr("Output written"), Not(HasSubstr("Overfull"))));
}

}  // namespace
}  // namespace lab
