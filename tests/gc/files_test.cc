// What goes in and out: configs and flags, logs and statistics.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "gc/config/common_options.h"
#include "gc/config/config.h"
#include "gc/generations/options.h"
#include "gc/output/pause_statistics.h"
#include "tests/gc/small_program.h"

namespace gc::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using ::testing::ThrowsMessage;

std::string contents_of(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

class Files : public ::testing::Test {
 protected:
  Files() { std::filesystem::create_directories(folder_); }
  ~Files() override { std::filesystem::remove_all(folder_); }

  std::string path(const std::string& name) const { return folder_ / name; }

  std::string write(const std::string& name, const std::string& text) const {
    std::ofstream(path(name)) << text;
    return path(name);
  }

  /// The lines of a file, after a young and a full collection of 72,000 live bytes.
  static std::vector<std::string> lines_after_run(std::vector<std::string> flags, const std::string& file) {
    flags.insert(flags.begin(), {"-Xms24m", "-Xmx24m"});
    SmallProgram p(flags);
    p.grow_list(0, 3000);
    p.fill_until_pause();
    p.host.heap.collect(p.thread, Cause::system_gc());
    p.host.heap.finish(p.thread);
    std::vector<std::string> lines;
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
  }

 private:
  std::filesystem::path folder_ = ::testing::TempDir() + "gclab-gc-test-" + std::to_string(getpid());
};

Config config_of(const std::string& text) { return read_config(JsonValue::parse(text, "my.json"), "my"); }

TEST(Sizes, AreReadAsPeopleWriteThem) {
  for (const char* text : {"64m", "64M", "64 MB", " 64 MiB ", "65536k", "67108864", "0.0625g"}) {
    EXPECT_EQ(parse_size(text, "size"), 64 << 20) << text;
  }
  for (const char* text : {"", "m", "-1m", "64x", "1,5g", "1.5", "1e3", "nan", "inf", "99999999999g", "6 4m"}) {
    EXPECT_THROW(parse_size(text, "size"), InputError) << text;
  }
}

TEST(Configs, AcceptAByteOrderMarkCrlfAndComments) {
  Config config = config_of(
      "\xEF\xBB\xBF// mine\r\n{\"collector\": /* the default */ \"generational\",\r\n"
      "\"heap\": {\"initial\": 1048576, \"max\": \"64 MB\"}, \"options\": {\"new_ratio\": 3.0, \"use_tlab\": "
      "false}}\r\n");
  EXPECT_EQ(config.collector->name, "generational");
  EXPECT_EQ(config.initial_heap, 1 << 20);
  EXPECT_EQ(config.max_heap, 64 << 20);
  EXPECT_EQ(config.options, (std::map<std::string_view, double>{{"new_ratio", 3}, {"use_tlab", 0}}));
}

TEST(Configs, MistakesAreNamedWithTheirPlace) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"collector": "generatonal"})",
       R"(my.json:1:15: unknown collector "generatonal"; did you mean "generational"?)"},
      {"{\n  \"colector\": 1}", R"(my.json:2:3: unknown key "colector"; did you mean "collector"?)"},
      {R"({"heap": {}})", R"(my.json:1:1: the key "collector" is missing)"},
      {"{\"a\": 1/* x */, // y\r\n \"a\": 2}", R"(my.json:2:2: the key "a" is repeated)"},
      {R"({"collector": "generational", "options": {"new_ration": 2}})",
       R"(1:43: unknown generational option "new_ration"; did you mean "new_ratio"?)"},
      {R"({"collector": "generational", "options": {"new_ratio": 0}})",
       R"(1:56: "new_ratio" must be from 1 to 1000, not 0)"},
      {R"({"collector": "generational", "options": {"new_ratio": 2.5}})", "must be a whole number, not 2.5"},
      {R"({"collector": "copying", "options": {"use_tlab": "yes"}})", R"(must be true or false, not "yes")"},
      {R"({"collector": "copying", "heap": {"max": "lots"}})", R"(1:42: "lots" is not a size)"},
      {R"({"collector": "copying", "heap": {"max": 64}})", R"("max" must be from 64k to 31g, not 64)"},
      {R"({"collector": "copying", "heap": {"initial": "2m", "max": "1m"}})",
       R"(1:46: "initial" must be at most "max")"},
      {R"({"description": "é", "collector": 7})", R"(1:35: "collector" must be a string)"},
      {"{\"collector\": \"copying\",\n}", "my.json:1:24: malformed JSON: remove this comma"},
      {"{\"collector\": 'copying'}", "my.json:1:15: malformed JSON"},
      {"{\"collector\": \"copying\"} x", "my.json:1:26: malformed JSON"},
      {"", "my.json:1:1: malformed JSON: unexpected end of input"},
      {"[]", "must be an object in { }, not a list"},
      {"1e999", "malformed JSON: number overflow"},
      {std::string("\xFF\xFE{\0}\0", 6), "save the file as UTF-8"},
      {std::string(100'000, '['), "my.json:1:65: nested more than 64 deep"},
  };
  for (const auto& mistake : cases) {
    EXPECT_THAT([&] { config_of(mistake.first); }, ThrowsMessage<InputError>(HasSubstr(mistake.second)));
  }
}

TEST(Configs, EveryPresetMakesAHeap) {
  EXPECT_THAT(preset_names(), ::testing::IsSupersetOf(collecting_configs()));
  for (const std::string& name : preset_names()) {
    EXPECT_NE(SmallProgram({"-XX:GCConfig=" + name, "-Xmx16m"}).new_node(0), Ref::null) << name;
  }
}

TEST_F(Files, FlagsOverrideTheConfigInAnyOrder) {
  std::string file = write("mine.json", R"({"collector": "generational", "heap": {"initial": "32m", "max": "64m"},
                                            "options": {"new_ratio": 5, "survivor_ratio": 4}})");
  Settings settings =
      Settings::from_flags({"-XX:NewRatio=3", "-Xmx16m", "-XX:GCConfig=" + file, "-XX:-UseTLAB", "-Xmn2m"});
  EXPECT_EQ(settings.config_name(), "mine");
  EXPECT_EQ(settings.max_heap(), 16 << 20);
  EXPECT_EQ(settings.initial_heap(), 16 << 20);
  EXPECT_EQ(settings.integer(kNewRatio), 3);
  EXPECT_EQ(settings.integer(kSurvivorRatio), 4);
  EXPECT_EQ(settings.integer(kNewSize), 2 << 20);
  EXPECT_EQ(settings.integer(kMaxNewSize), 2 << 20);
  EXPECT_FALSE(settings.flag(kUseTlab));
  EXPECT_EQ(Settings::from_flags({"-XX:GCConfig=" + file, "-Xms100m"}).max_heap(), 100 << 20);
}

TEST_F(Files, MistakesInFlagsAreNamed) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"-XX:GCConfig=mark-swep"}, R"(unknown config "mark-swep"; did you mean "mark-sweep"?)"},
      {{"-XX:GCConfig=" + path("none.json")}, "none.json: No such file or directory"},
      {{"-XX:GCConfig=" + path("")}, "Is a directory"},
      {{"-XX:GCConfig="}, "write -XX:GCConfig=VALUE"},
      {{"-XX:GCStres=5"}, R"(did you mean "-XX:GCStress"?)"},
      {{"-XX:GCStress=often"}, R"(-XX:GCStress=often: "often" is not a whole number)"},
      {{"-XX:UseTLAB=1"}, "write -XX:+UseTLAB or -XX:-UseTLAB"},
      {{"-XX:MaxTenuringThreshold=99"}, "must be from 0 to 15, not 99"},
      {{"-Xmx64"}, "must be from 64k to 31g, not 64"},
      {{"-Xmx40g"}, "must be from 64k to 31g, not 40g"},
      {{"-Xmx"}, "-Xmx: a size must follow, as in -Xmx64m"},
      {{"-Xms2m", "-Xmx1m"}, "the initial heap (-Xms2m) is larger than the maximum heap (-Xmx1m)"},
      {{"-XX:+UseSerialGC", "-XX:+UseEpsilonGC"}, "choose different collectors"},
      {{"-XX:MinHeapFreeRatio=80"}, R"(is 80, but must be at most "max_free_percent")"},
      {{"-Xlog:gc+haep"}, R"(-Xlog:gc+haep: unknown log tag "haep"; did you mean "heap"?)"},
      {{"-Xlog:gc=loud"}, "unknown log level"},
      {{"-Xlog:gc::uptim"}, R"(did you mean "uptime"?)"},
      {{"-Xlog:gc:a.log::count=0"}, R"(did you mean "filecount"?)"},
      {{"-Xlog:gc:file=\"a.log"}, "a closing quote is missing"},
      {{"-Xlog:gc:file=" + path("none/gc.log")}, "cannot write the log file"},
      {{"-Xlog:gc:" + path("same"), "-XX:GCStats=" + path("./same")}, "give each a file of its own"},
  };
  for (const auto& mistake : cases) {
    EXPECT_THAT([&] { TestHost host(mistake.first); }, ThrowsMessage<InputError>(HasSubstr(mistake.second)));
  }
}

TEST(Flags, OneThatTheCollectorHasNoUseForGetsOneLine) {
  ::testing::internal::CaptureStderr();
  Settings::from_flags({"-XX:GCConfig=mark-sweep", "-Xmn4m"});
  EXPECT_EQ(::testing::internal::GetCapturedStderr(),
            "gclab: warning: ignoring -Xmn4m: mark-sweep has no use for it\n");
  EXPECT_TRUE(Settings::is_flag("-XX:+UseSerialGC"));
  for (const char* flag : {"-Xss1m", "-XX:", "-XX:MaxMetaspaceSize=1m", "-Xloggc"})
    EXPECT_FALSE(Settings::is_flag(flag));
}

TEST_F(Files, AMistakeCostsNoEarlierLog) {
  std::string log = write("gc.log", "earlier");
  EXPECT_THROW(TestHost({"-Xlog:gc:" + log, "-XX:GCStats=" + path("none/stats.json")}), InputError);
  EXPECT_EQ(contents_of(log), "earlier");
}

TEST_F(Files, TheLogHasHotSpotsShape) {
  std::string log = write("a:b.log", "earlier\n");
  std::string prefix = R"(\[[0-9]+\.[0-9]{3}s\]\[info\]\[gc\] )";
  std::string time = R"( [0-9]+\.[0-9]{3}ms)";
  EXPECT_THAT(lines_after_run({"-Xlog:gc:file=\"" + log + "\"::filecount=0"}, log),
              ElementsAre(MatchesRegex(prefix + "Using Serial"),
                          MatchesRegex(prefix + R"(GC\(0\) Pause Young \(Allocation Failure\) 6M->0M\(23M\))" + time),
                          MatchesRegex(prefix + R"(GC\(1\) Pause Full \(System.gc\(\)\) 0M->0M\(23M\))" + time)));
}

TEST_F(Files, TheDetailedLogHasABlockForEachPause) {
  std::string log = path("gc.log");
  std::vector<std::string> lines = lines_after_run({"-Xlog:gc*,gc+init=off:" + log + ":tags"}, log);
  EXPECT_THAT(std::vector(lines.begin(), lines.begin() + 8),
              ElementsAre("[gc] Using Serial", "[gc,start] GC(0) Pause Young (Allocation Failure)",
                          "[gc,heap ] GC(0) DefNew: 6656K(7424K)->70K(7424K) Eden: 6656K(6656K)->0K(6656K) From: "
                          "0K(768K)->70K(768K)",
                          "[gc,heap ] GC(0) Tenured: 0K(16384K)->0K(16384K)", HasSubstr("[gc      ] GC(0) Pause Young"),
                          HasSubstr("[gc,cpu  ] GC(0) User="), "[gc,start] GC(1) Pause Full (System.gc())",
                          "[gc,phases,start] GC(1) Phase 1: Mark live objects"));
  EXPECT_THAT(lines, ::testing::Contains(HasSubstr("exit   ]  tenured generation   total 16384K, used 70K [0x")));
}

TEST_F(Files, LogFlagsForOneFileAddUp) {
  std::string log = path("gc.log");
  EXPECT_THAT(lines_after_run({"-Xlog:gc+age=debug:" + log, "-Xlog:safepoint:" + log + ":pid,utc"}, log),
              ElementsAre(MatchesRegex(fmt::format(
                              R"(\[[-0-9]{{10}}T[:0-9]{{8}}\.[0-9]{{3}}\+0000\]\[{}\] GC\(0\) Desired .*)", getpid())),
                          HasSubstr("Reaching safepoint"), HasSubstr("Reaching safepoint")));
}

TEST_F(Files, StatisticsDescribeTheRun) {
  std::string file = path("stats.json");
  lines_after_run({"-XX:GCStats=" + file, "-XX:SurvivorRatio=6"}, file);
  JsonValue statistics = JsonValue::read_file(file);
  auto number = [](const JsonValue& object, const char* key) { return object.at(key).as_number(0, 1e18); };

  Config config = read_config(statistics.at("config"), "");
  EXPECT_EQ(config.name, "generational");
  EXPECT_EQ(config.max_heap, 24 << 20);
  EXPECT_EQ(config.options["survivor_ratio"], 6);
  EXPECT_EQ(config.options["new_ratio"], 2);
  EXPECT_NE(statistics.at("provenance").at("compiler").as_string(), "");

  std::vector<JsonValue> pauses = statistics.at("pauses").items();
  ASSERT_EQ(pauses.size(), 2);
  EXPECT_EQ(pauses[0].at("kind").as_string(), "Young");
  EXPECT_EQ(pauses[1].at("cause").as_string(), "System.gc()");
  EXPECT_EQ(number(pauses[1], "used_after"), 72'000);
  EXPECT_EQ(number(statistics, "surviving_bytes"), 2 * 72'000);
  EXPECT_NEAR(number(statistics, "allocated_bytes"), 6 << 20, 60'000);
  // For each 512 bytes: marks, a block's target and a card, and in the old generation an object start.
  EXPECT_EQ(number(statistics, "metadata_bytes"), (24 << 11) * (8 + 4 + 1) + (16 << 11) * 4);
  EXPECT_GT(number(statistics, "peak_rss_bytes"), 6 << 20);

  JsonValue summary = statistics.at("summary");
  double first = number(pauses[0], "duration_ms");
  double second = number(pauses[1], "duration_ms");
  EXPECT_NEAR(number(summary, "total_ms"), first + second, 1e-5);
  EXPECT_NEAR(number(summary, "p50_ms"), std::min(first, second), 1e-5);
  EXPECT_NEAR(number(summary, "max_ms"), std::max(first, second), 1e-5);
  EXPECT_NEAR(number(summary, "throughput"), 1 - (first + second) / number(statistics, "wall_ms"), 1e-4);
  EXPECT_EQ(number(summary.at("mmu").items().back(), "value"), number(summary, "throughput"));
}

TEST(PauseStatistics, PercentilesAreByNearestRank) {
  std::vector<double> values = {15, 20, 35, 40, 50};
  for (auto [percent, value] : {std::pair(0, 15), {5, 15}, {30, 20}, {40, 20}, {50, 35}, {99, 50}, {100, 50}}) {
    EXPECT_EQ(percentile(values, percent), value);
  }
  EXPECT_EQ(percentile({}, 50), 0);
}

TEST(PauseStatistics, UtilisationOfTwoPauses) {
  PauseTimeline timeline({{30, 40}, {10, 20}}, 100);
  std::vector<double> windows = {10, 15, 20, 25, 30, 40, 50, 100};
  std::vector<double> mmu = {0, 1 / 3.0, 0.5, 0.4, 1 / 3.0, 0.5, 0.6, 0.8};
  std::vector<double> bmu = {0, 1 / 3.0, 1 / 3.0, 1 / 3.0, 1 / 3.0, 0.5, 0.6, 0.8};
  for (size_t i = 0; i < windows.size(); i++) {
    EXPECT_NEAR(timeline.mmu(windows[i]), mmu[i], 1e-12) << windows[i];
    EXPECT_NEAR(timeline.bmu(windows[i]), bmu[i], 1e-12) << windows[i];
  }
}

TEST(PauseStatistics, UtilisationEqualsThatOfTryingEveryWindow) {
  constexpr int kRun = 60;
  std::mt19937 random(1);
  for (int round = 0; round < 300; round++) {
    std::vector<Interval> pauses(random() % 9);
    std::vector<int> paused(kRun + 8);
    for (Interval& pause : pauses) {
      size_t start = random() % kRun;
      size_t length = random() % 8;
      pause = {static_cast<double>(start), static_cast<double>(start + length)};
      std::fill_n(&paused[start], length, 1);
    }
    PauseTimeline timeline(pauses, kRun);
    double bmu = 1;
    for (int window = kRun; window > 0; window--) {
      double mmu = 1;
      for (auto start = paused.begin(); start + window <= paused.begin() + kRun; ++start) {
        mmu = std::min(mmu, static_cast<double>(std::count(start, start + window, 0)) / window);
      }
      bmu = std::min(bmu, mmu);
      ASSERT_NEAR(timeline.mmu(window), mmu, 1e-12);
      ASSERT_NEAR(timeline.bmu(window), bmu, 1e-12);
    }
  }
}

}  // namespace
}  // namespace gc::testing
