// Logs as they come from production: rotated, compressed, and mixed with other text. And windows of a recording.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>
#include <zlib.h>

#include <boost/algorithm/string/replace.hpp>
#include <random>

#include "gc/config/input.h"
#include "lab/recordings/recording.h"

namespace lab {
namespace {

namespace fs = std::filesystem;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;
using testing::Pair;
using testing::SizeIs;
using testing::ThrowsMessage;

auto about(double value) { return DoubleNear(value, 1e-3); }

/// A pause of 100 ms ends each second.
std::string unified_pauses(int first, int count) {
  std::string text;
  for (int i = first; i < first + count; i++) {
    text += fmt::format(R"([{0}.900s][info][gc,start] GC({0}) Pause Young (Normal) (G1 Evacuation Pause)
[{1}.000s][info][gc] GC({0}) Pause Young (Normal) (G1 Evacuation Pause) 180M->40M(256M) 99.000ms
[{1}.000s][info][safepoint] Safepoint "G1CollectForAllocation", Time since last: 9 ns, Total: 100000000 ns
)",
                        i, i + 1);
  }
  return text;
}

std::string classic_pauses(int first, int count) {
  std::string text;
  for (int i = first; i < first + count; i++) {
    text += fmt::format(R"({0}.900: [GC (Allocation Failure) {0}.900: [ParNew
- age   1:     347304 bytes,     347304 total
: 9216K->1024K(9216K), 0.0900000 secs] 11264K->3072K(47552K), 0.1000000 secs] [Times: user=0.01 sys=0.02, real=0.10 secs]
)",
                        i);
  }
  return text;
}

class ReadingLogs : public testing::Test {
 protected:
  ReadingLogs() { fs::create_directories(folder); }
  ~ReadingLogs() override { fs::remove_all(folder); }

  fs::path write(const std::string& name, const std::string& text) {
    gzFile file = gzopen((folder / name).c_str(), name.ends_with(".gz") ? "w" : "wT");
    gzwrite(file, text.data(), text.size());
    gzclose(file);
    return folder / name;
  }

  Recording read(const std::string& text, const std::string& name = "gc.log") {
    return read_recording(write(name, text));
  }

  void expect_refusal(const std::string& text, const char* cause) {
    EXPECT_THAT([&] { read(text); }, ThrowsMessage<gc::InputError>(HasSubstr(cause)));
  }

  const fs::path folder = fs::temp_directory_path() / fmt::format("gclab-reading-logs-test-{}", getpid());
};

TEST_F(ReadingLogs, ARotatedFileIsTimedFromItsOwnStart) {
  const std::string header = "CommandLine flags: -XX:+PrintGC\n";
  for (const std::string& text :
       {unified_pauses(86400, 10), classic_pauses(86400, 10), std::string(9000, '\0') + unified_pauses(86400, 10),
        "2027-01-02 08:00:00 GC log file created gc.log.3\n" + header + classic_pauses(86400, 10)}) {
    Recording log = read(text);
    EXPECT_THAT(log.wall_ms, about(9100));
    EXPECT_THAT(log.timeline().total(), about(1000));
  }
  // A run may be idle for long before its first pause.
  EXPECT_THAT(read(header + classic_pauses(500, 10)).wall_ms, about(510'000));
  EXPECT_THAT(read(classic_pauses(0, 10)).wall_ms, about(10'000));
}

TEST_F(ReadingLogs, TheFilesOfARotationAreOneRunInAnyOrder) {
  std::mt19937 random(1);
  for (int round = 0; round < 20; round++) {
    std::string text = round % 2 == 0 ? unified_pauses(0, 40) : classic_pauses(0, 40);
    Recording whole = read(text);
    std::vector<fs::path> files = {write("r.log", "")};
    // The numbers wrap around, and an event may be split.
    for (const char* name : {"r.log.3", "r.log.4.gz", "r.log.0", "r.log.1.current"}) {
      size_t length = files.size() == 4 ? text.size() : text.find('\n', 1000 + random() % 1000) + 1;
      files.push_back(write(name, text.substr(0, length)));
      text.erase(0, length);
    }
    std::ranges::shuffle(files, random);
    std::vector<RecordedRun> runs = read_recordings(files);
    ASSERT_THAT(runs, SizeIs(1)) << round;
    EXPECT_EQ(runs[0].recording.pause_lengths(), whole.pause_lengths());
    EXPECT_EQ(runs[0].recording.wall_ms, whole.wall_ms);
    EXPECT_EQ(runs[0].recording.allocated_bytes, whole.allocated_bytes);
  }
}

TEST_F(ReadingLogs, OtherRunsAndFilesAfterAGapStayApart) {
  for (auto pauses : {unified_pauses, classic_pauses}) {
    EXPECT_THAT(read_recordings({write("a.log.0", pauses(0, 10)), write("a.log", pauses(0, 20))}), SizeIs(2));
    EXPECT_THAT(read_recordings({write("g1.log", pauses(0, 10)), write("serial.log", pauses(500, 10))}), SizeIs(2));
    auto runs = read_recordings({write("b.log.2", pauses(200, 10)), write("b.log.0", pauses(0, 10))});
    ASSERT_THAT(runs, SizeIs(2));
    EXPECT_THAT(runs[1].recording.caveats, ElementsAre(HasSubstr("does not go on where b.log.0 ends")));
  }
}

TEST_F(ReadingLogs, ARefusalNamesItsCause) {
  expect_refusal(unified_pauses(500, 2) + unified_pauses(20, 2), "gc.log:7: time runs backwards");
  expect_refusal(classic_pauses(500, 2) + classic_pauses(20, 2), "gc.log:9: time runs backwards");
  expect_refusal(classic_pauses(0, 2) + "CommandLine flags: -XX:+PrintGC\n", "a second run");
  expect_refusal("", "is empty");
  expect_refusal("PK\3\4...", "is a zip file");
  expect_refusal("Hello\n", "neither a statistics file nor a GC log");
  expect_refusal(R"({"format": 3, "pauses": [{"begin": 1}]})", "has format 3, from a newer gclab");
  fs::path file = write("cut.log.gz", unified_pauses(0, 100));
  fs::resize_file(file, fs::file_size(file) / 2);
  EXPECT_THAT([&] { read_recording(file); }, ThrowsMessage<gc::InputError>(HasSubstr("cut short")));
}

TEST_F(ReadingLogs, TextAroundALineChangesNothing) {
  const std::string exit = "Heap\n par new generation   total 9216K, used 8192K [0x04, 0x05, 0x05)\n";
  const std::string bare = boost::replace_all_copy(unified_pauses(0, 5), "[info][gc,start]", "");
  for (const std::string& clean : {unified_pauses(0, 5), bare, classic_pauses(0, 5) + exit}) {
    Recording expected = read(clean);
    ASSERT_THAT(expected.pauses, SizeIs(5));
    for (auto [before, after] : {std::pair{"\x1b[1;32m", " \x1b[0m"},
                                 {"Jan 02 10:00:01 host java[123]: ", ""},
                                 {"[pod/a] [2027-01-02T10:00:00.123Z] ", ""},
                                 {R"({"log":")", R"(\n","stream":"stdout"})"},
                                 {"", " loading 40% [===>"},
                                 {"", "[main] 3->4 took 12.5ms ]"}}) {
      std::string text = before + boost::replace_all_copy(clean, "\n", fmt::format("{}\n{}", after, before));
      Recording log = read(text);
      EXPECT_EQ(log.pause_lengths(), expected.pause_lengths()) << text;
      EXPECT_EQ(log.wall_ms, expected.wall_ms) << text;
      EXPECT_EQ(log.allocated_bytes, expected.allocated_bytes) << text;
    }
  }
}

TEST_F(ReadingLogs, APauseMayHoldALongListingOrBeCutShort) {
  std::string listing;
  for (int i = 0; i < 5000; i++) listing += fmt::format("size[{}] : demand: 726\n", i);
  Recording log = read(boost::replace_all_copy(classic_pauses(0, 2), "- age", listing + "- age"));
  EXPECT_THAT(log.pause_lengths(), ElementsAre(about(100), about(100)));
  EXPECT_THAT(log.caveats, IsEmpty());
  EXPECT_THAT(read("0.100: [GC (Allocation Failure) 0.100: [ParNew\n" + classic_pauses(0, 2)).caveats,
              ElementsAre(HasSubstr("1 of its pauses cut short")));
}

TEST_F(ReadingLogs, WhatALogCannotTellIsNotMeasured) {
  const std::string zgc = R"([0.1s][info][gc] Using The Z Garbage Collector
[2.8s][info][gc] Allocation Stall (main) 4.000ms
[2.9s][info][gc] GC(0) Garbage Collection (Warmup) 28M(11%)->76M(30%)
)";
  Recording log = read(zgc);
  EXPECT_FALSE(log.knows_pauses);
  EXPECT_THAT(log.collections(), IsNan());
  EXPECT_THAT(log.allocated_bytes, IsNan());
  EXPECT_FALSE(read("[0.1s][info][gc,heap] Heap region size: 1M\n").knows_pauses);
  EXPECT_EQ(read("[0.1s][info][gc] Using G1\n").collections(), 0);

  log = read(zgc + R"([3.0s][info][safepoint] Safepoint "ZMarkStart", Total: 20000 ns
[3.1s][info][safepoint] Safepoint "ThreadDump", Total: 20000 ns)");
  EXPECT_THAT(log.pauses, SizeIs(3));
  EXPECT_EQ(log.collections(), 1);

  log = read(unified_pauses(0, 1) + "[1.0s][gc,cpu] GC(0) User=0.01s Sys=0.00s Real=0.01s\n" +
             "[2.0s][gc] GC(1) Concurrent Mark Cycle 30.000ms\n");
  EXPECT_THAT(log.pause_cpu_ms, about(10));
  EXPECT_THAT(log.collector_cpu_ms(), IsNan());
}

TEST_F(ReadingLogs, ShenandoahsWaitsAreStalls) {
  Recording log = read(R"([0.010s][info][gc] Using Shenandoah
[0.105s][info][gc] GC(0) Pause Init Mark (unload classes) 1.000ms
[1.000s][info][gc,stats] Allocation pacing accrued:
[1.000s][info][gc,stats]      300 of   800 ms ( 37.5%): worker 1 of 2
[1.000s][info][gc,stats]      400 of   800 ms ( 50.0%): main
[1.000s][info][gc,stats]      700 of   800 ms ( 87.5%): <total>
[1.000s][info][gc,stats]      350 of   800 ms ( 43.7%): <average non-zero>
[1.100s][info][gc] Failed to allocate TLAB, 256K
[1.150s][info][gc] GC(1) Pause Degenerated GC (Mark) 45M->6M(48M) 20.000ms
[1.200s][info][safepoint] Safepoint "ThreadDump", Total: 90000000 ns
[1.400s][info][safepoint] Safepoint "ThreadDump", Total: 7000000 ns
)");
  EXPECT_EQ(log.collections(), 2);
  EXPECT_THAT(log.phase_ms()["Pacing: whole pause"], about(400));
  EXPECT_THAT(log.timeline().total(), about(1 + 400 + 90 + 7));
  EXPECT_THAT(log.caveats, IsEmpty());
  log.use_format_1();
  EXPECT_THAT(log.pauses, SizeIs(2));
}

TEST_F(ReadingLogs, OnlyADeathByMemoryIsAnOutcome) {
  auto outcome = [&](const char* line) { return read(unified_pauses(0, 2) + line).outcome; };
  for (const char* line : {"[2.1s][info][gc] Out of memory: Java heap space", "[2.1s][info][gc] Out Of Memory (main)",
                           R"(Exception in thread "main" java.lang.OutOfMemoryError: Java heap space)",
                           "Terminating due to java.lang.OutOfMemoryError: Java heap space"}) {
    EXPECT_EQ(outcome(line), Recording::Ending::out_of_memory) << line;
  }
  EXPECT_EQ(read(classic_pauses(0, 2) + "Out of memory: Java heap space").outcome, Recording::Ending::out_of_memory);
  for (const char* line : {"", "Caught java.lang.OutOfMemoryError, and went on",
                           "[2.1s][info][gc] Out Of Memory (main)\n[9.0s][info][gc,heap,exit] Heap"}) {
    EXPECT_EQ(outcome(line), Recording::Ending::unknown) << line;
  }
}

TEST_F(ReadingLogs, AllocatedBytesFollowFromWhatWasFreed) {
  Recording serial = read(R"([0.001s][gc] Using Serial
[1.000s][gc,heap] GC(0) DefNew: 8500K(9216K)->500K(9216K) Eden: 8192K(8192K)->0K(8192K)
[1.000s][gc,heap] GC(0) Tenured: 0K(10240K)->1000K(10240K)
[1.000s][gc] GC(0) Pause Young (Allocation Failure) 8M->1M(19M) 100.000ms
[2.000s][gc,heap,exit] Heap
[2.000s][gc,heap,exit]  def new generation   total 9216K, used 4500K [0x04, 0x05, 0x05)
[2.000s][gc,heap,exit]  tenured generation   total 10240K, used 1000K [0x04, 0x05, 0x05)
[2.000s][gc,heap,exit]  Metaspace       used 492K, committed 640K, reserved 1114112K
)");
  EXPECT_EQ(serial.allocated_bytes, 12500 << 10);
  serial.restrict_to(950, 1500);
  EXPECT_THAT(serial.allocated_bytes, about(2000 << 10));

  // Between these, CMS has swept 5 MB.
  EXPECT_EQ(read(R"(0.100: [GC 0.100: [ParNew: 8192K->1024K(9216K), 0.01 secs] 15360K->8192K(47552K), 0.01 secs]
0.200: [GC [1 CMS-initial-mark: 7168K(32768K)] 9000K(47552K), 0.002 secs]
0.300: [GC 0.300: [ParNew: 9216K->1024K(9216K), 0.01 secs] 11264K->3072K(47552K), 0.01 secs]
)")
                .allocated_bytes,
            23 * kMegabyte);
  EXPECT_EQ(read(R"([0.1s][gc,phases] GC(0) Pause Mark Start 0.015ms
[0.2s][gc,heap] GC(0) Reclaimed:   -   -   38M (79%)   40M (83%)   -   -
[0.2s][gc] GC(0) Garbage Collection (Warmup) 44M(92%)->10M(21%)
)")
                .allocated_bytes,
            50 * kMegabyte);
}

TEST_F(ReadingLogs, AWindowOfStatisticsHasItsOwnFigures) {
  Recording run = read(R"({"format": 2, "outcome": "ok", "wall_ms": 100, "cpu_ms": 90, "pause_cpu_ms": 24,
    "concurrent_cpu_ms": 0, "sweep_cpu_ms": 10, "allocated_bytes": 1000, "surviving_bytes": 70,
    "progress": [{"time_ms": 50, "allocated_bytes": 900, "sweep_cpu_ms": 5},
                 {"time_ms": 100, "allocated_bytes": 1000, "sweep_cpu_ms": 10}],
    "pauses": [
     {"start_ms": 10, "duration_ms": 10, "kind": "Full", "cpu_ms": 10, "surviving_bytes": 40, "phases": {"Mark": 10}},
     {"start_ms": 55, "duration_ms": 10, "kind": "Young", "cpu_ms": 8, "surviving_bytes": 20, "phases": {"Copy": 8}},
     {"start_ms": 70, "duration_ms": 2, "kind": "Safepoint", "cause": "ThreadDump", "cpu_ms": 2, "phases": {}},
     {"start_ms": 90, "duration_ms": 4, "kind": "Young", "cpu_ms": 4, "surviving_bytes": 10, "phases": {"Copy": 4}}]})",
                       "statistics.json.gz");
  EXPECT_EQ(run.outcome, Recording::Ending::ok);
  EXPECT_EQ(run.collector_cpu_ms(), 34);
  EXPECT_EQ(run.collections(), 3);

  run.restrict_to(60, 80);
  EXPECT_EQ(run.wall_ms, 20);
  EXPECT_THAT(run.pause_lengths(), ElementsAre(5, 2));
  EXPECT_EQ(run.collections(), 1);
  EXPECT_EQ(run.startup_pause_ms, 15);
  EXPECT_THAT(run.allocated_bytes, about(40));
  EXPECT_EQ(run.surviving_bytes, 10);
  EXPECT_THAT(run.collector_cpu_ms(), about(4 + 2 + 2));
  EXPECT_THAT(run.cpu_ms, IsNan());
  EXPECT_THAT(run.phase_ms(),
              ElementsAre(Pair("Safepoint: whole pause", 2), Pair("Young: Copy", 4), Pair("outside any phase", 1)));
}

}  // namespace
}  // namespace lab
