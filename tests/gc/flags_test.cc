// HotSpot's flags for the heap: choosing a collector, default sizes, and where the log goes.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "gc/config/ergonomics.h"
#include "gc/config/flag.h"
#include "gc/config/registry.h"
#include "gc/memory/mapping.h"
#include "gc/output/log.h"
#include "tests/gc/small_program.h"

namespace gc::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ContainsRegex;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using Words = std::vector<std::string>;

constexpr size_t kMb = 1 << 20;

Flag flag_of(const Settings& settings, std::string_view name) {
  std::vector<Flag> flags = settings.flags();
  return flags.at(std::ranges::find(flags, name, &Flag::name) - flags.begin());
}

class Folder : public ::testing::Test {
 protected:
  Folder() { fs::create_directories(root); }
  ~Folder() override { fs::remove_all(root); }

  void write(const std::string& name, const std::string& text) const {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }

  std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(root / name).rdbuf();
    return text.str();
  }

  const fs::path root = ::testing::TempDir() + "gclab-flags-test-" + std::to_string(getpid());
  const std::string log = root / "gc.log";
};

TEST(CollectorFlags, PairUpAsInJdk8) {
  const std::vector<std::pair<Words, std::string>> pairs = {
      {{}, "Copy MarkSweepCompact"},
      {{"-XX:+UseParNewGC"}, "ParNew MarkSweepCompact"},
      {{"-XX:+UseConcMarkSweepGC"}, "ParNew ConcurrentMarkSweep"},
      {{"-XX:+UseParNewGC", "-XX:+UseConcMarkSweepGC"}, "ParNew ConcurrentMarkSweep"},
      {{"-XX:+UseConcMarkSweepGC", "-XX:-UseParNewGC"}, "Copy ConcurrentMarkSweep"},
      {{"-XX:+UseParallelOldGC"}, "PS Scavenge PS MarkSweep"},
      {{"-XX:+UseG1GC", "-XX:-UseG1GC", "-XX:+UseSerialGC"}, "Copy MarkSweepCompact"},
      {{"-XX:-UseSerialGC", "-XX:+UseG1GC", "-XX:-UseParNewGC"}, "G1 Young Generation G1 Old Generation"}};
  for (auto [flags, names] : pairs) {
    flags.emplace_back("-Xmx16m");
    std::vector<PauseTotal> kinds = TestHost(flags).heap.pause_totals();
    EXPECT_EQ(kinds[0].name + " " + kinds[1].name, names);
  }
  for (const Words& flags : std::vector<Words>{{"-XX:+UseSerialGC", "-XX:+UseParNewGC"},
                                               {"-XX:+UseParallelGC", "-XX:+UseParNewGC"},
                                               {"-XX:+UseParallelGC", "-XX:+UseConcMarkSweepGC"},
                                               {"-XX:+UseParallelOldGC", "-XX:+UseConcMarkSweepGC"},
                                               {"-XX:+UseParallelOldGC", "-XX:+UseParNewGC"},
                                               {"-XX:GCConfig=immix", "-XX:+UseParNewGC"}}) {
    EXPECT_THAT([&] { Settings::from_flags(flags); },
                ThrowsMessage<InputError>(AllOf(HasSubstr(flags[0]), HasSubstr(flags[1]))));
  }
  EXPECT_THROW(Settings::from_flags({"-XX:-UseSerialGC", "-XX:-UseG1GC"}), InputError);
}

TEST(FlagList, HasTheValuesInEffectAndTheirOrigins) {
  TestHost host({"-Xms24m", "-Xmx48m", "-XX:GCConfig=parnew-serial-old", "-XX:ActiveProcessorCount=16"});
  auto listed = [&](std::string_view name) {
    Flag flag = flag_of(host.heap.settings(), name);
    return std::pair(flag.value_text(), flag.origin);
  };
  using enum FlagOrigin;
  EXPECT_THAT(listed("MaxHeapSize"), FieldsAre("50331648", command_line));
  EXPECT_THAT(listed("NewSize"), FieldsAre("8388608", ergonomic));
  EXPECT_THAT(listed("MaxNewSize"), FieldsAre("16777216", ergonomic));
  EXPECT_THAT(listed("ParallelGCThreads"), FieldsAre("13", ergonomic));
  EXPECT_THAT(listed("UseParNewGC"), FieldsAre("true", config_file));
  EXPECT_THAT(listed("UseSerialGC"), FieldsAre("false", standard));
  EXPECT_THAT(listed("UseParallelOldGC"), FieldsAre("false", standard));
  EXPECT_THAT(listed("SurvivorRatio"), FieldsAre("8", standard));
}

/// The expected sizes are HotSpot 17's, with -XX:MaxRAM for the memory.
TEST(DefaultHeap, IsHotSpots) {
  auto sizes = [](size_t memory_mb, const Words& flags = {}) {
    HeapSizes chosen = choose_heap_sizes(Settings::from_flags(flags), {}, memory_mb * kMb);
    return std::pair(chosen.initial / kMb, chosen.max / kMb);
  };
  EXPECT_THAT(sizes(100), FieldsAre(8, 50));
  EXPECT_THAT(sizes(300), FieldsAre(8, 126));
  EXPECT_THAT(sizes(2000), FieldsAre(32, 500));
  EXPECT_THAT(sizes(2000, {"-XX:MaxRAM=1g"}), FieldsAre(16, 256));
  EXPECT_THAT(sizes(600, {"-XX:MaxRAMPercentage=75.0", "-XX:InitialRAMPercentage=50"}), FieldsAre(300, 450));
  EXPECT_THAT(sizes(600, {"-XX:MaxRAMFraction=2"}), FieldsAre(10, 300));
  EXPECT_THAT(sizes(200, {"-XX:MinRAMPercentage=20"}), FieldsAre(8, 40));
  EXPECT_EQ(sizes(1 << 20).second, kLargestHeap / kMb);
}

TEST_F(Folder, CgroupsOfVersion2LimitTheirDescendants) {
  EXPECT_THAT(ContainerLimits::read(root), FieldsAre(SIZE_MAX, SIZE_MAX));
  write("proc/self/mountinfo", "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
  write("proc/self/cgroup", "0::/jobs/job 7\n");
  write("sys/fs/cgroup/jobs/job 7/memory.max", "max\n");
  write("sys/fs/cgroup/jobs/job 7/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/other/memory.max", "4096\n");
  EXPECT_THAT(ContainerLimits::read(root), FieldsAre(SIZE_MAX, SIZE_MAX));
  write("sys/fs/cgroup/jobs/memory.max", "536870912\n");
  write("sys/fs/cgroup/jobs/job 7/cpu.max", "250000 100000\n");
  EXPECT_THAT(ContainerLimits::read(root), FieldsAre(512 * kMb, 3));
}

TEST_F(Folder, CgroupsOfVersion1HaveAMountForEachController) {
  write("proc/self/mountinfo",
        "40 30 0:31 /docker/ab /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
        "41 30 0:32 / /sys/fs/cgroup/cpu,cpuacct ro master:9 - cgroup cgroup rw,cpu,cpuacct\n");
  write("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/batch\n3:memory:/docker/ab\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "268435456\n");
  for (auto [group, quota] : {std::pair("", "-1\n"), {"batch/", "50000\n"}}) {
    write(fmt::format("sys/fs/cgroup/cpu,cpuacct/{}cpu.cfs_quota_us", group), quota);
    write(fmt::format("sys/fs/cgroup/cpu,cpuacct/{}cpu.cfs_period_us", group), "100000\n");
  }
  EXPECT_THAT(ContainerLimits::read(root), FieldsAre(256 * kMb, 1));
}

TEST_F(Folder, AnEarlierLogIsSetAside) {
  for (const std::string& flag : {"-Xlog:gc:" + log, "-Xloggc:" + log}) {
    write("gc.log", flag);
    TestHost host({flag, "-Xmx8m"});
  }
  EXPECT_EQ(read("gc.log.0"), "-Xlog:gc:" + log);
  EXPECT_EQ(read("gc.log.1"), "-Xloggc:" + log);
  TestHost host({"-Xlog:gc:" + log + ":none:filecount=0", "-Xmx8m"});
  EXPECT_EQ(read("gc.log"), "Using Serial\n");
  EXPECT_FALSE(fs::exists(root / "gc.log.2"));
}

TEST_F(Folder, AFullLogTakesThePlaceOfTheOldest) {
  TestHost host({"-Xlog:class:" + log + ":none:filecount=2,filesize=4", "-Xmx8m"});
  for (const char* line : {"1", "2", "3", "4", "5", "6", "7"}) host.heap.log().write("class", line);
  EXPECT_EQ(read("gc.log.1") + read("gc.log.0") + read("gc.log"), "3\n4\n5\n6\n7\n");
}

TEST_F(Folder, AFullDiskIsReportedAtTheEndAndSparesTheStatistics) {
  for (const char* flag : {"-Xlog:gc*:/dev/full", "-Xloggc:/dev/full"}) {
    SmallProgram p({flag, "-Xmx8m", "-XX:GCStats=" + (root / "s.json").string()});
    p.collect();
    EXPECT_THAT([&] { p.host.heap.finish(p.thread); },
                ThrowsMessage<InputError>("cannot write the log file /dev/full: No space left on device"));
    EXPECT_THAT(read("s.json"), HasSubstr(R"("cause":"Test")"));
  }
}

TEST_F(Folder, TheLogCanBeChangedInARun) {
  SmallProgram p({"-Xmx8m"});
  Log& output = p.host.heap.log();
  ::testing::internal::CaptureStdout();
  for (bool on : {false, true, false}) {
    output.set_verbose(Log::Topic::gc, on);
    EXPECT_EQ(output.is_verbose(Log::Topic::gc), on);
    p.collect();
  }
  EXPECT_THAT(::testing::internal::GetCapturedStdout(), ::testing::MatchesRegex("[^\n]* GC.1. Pause Full[^\n]*\n"));
  output.configure("-Xlog:safepoint:" + log);
  p.host.heap.run_stopped(p.thread, [] {}, "ThreadDump");
  EXPECT_THAT(read("gc.log"), HasSubstr(R"(Safepoint "ThreadDump")"));
}

TEST_F(Folder, AClassicLogMarksAFailedPromotion) {
  for (auto [config, mark] : {std::pair("generational", R"(\[DefNew \(promotion failed\) : )"),
                              {"parnew-serial-old", R"(\[ParNew \(promotion failed\): )"},
                              {"parallel", R"(\(Allocation Failure\) --\[PSYoungGen: )"}}) {
    SmallProgram p(
        {fmt::format("-XX:GCConfig={}", config), "-Xmx4m", "-Xmn3m", "-Xloggc:" + log, "-XX:+PrintGCDetails"});
    // The first young collection is always tried if the old generation has room for what others promoted: nothing.
    p.grow_list(0, 3 * kMb / kNodeBytes);
    EXPECT_THAT(read("gc.log"), ContainsRegex(mark));
  }
}

}  // namespace
}  // namespace gc::testing
