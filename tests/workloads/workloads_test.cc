#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <set>

#include "gc/config/config.h"
#include "workloads/java_program.h"
#include "workloads/process.h"
#include "workloads/synthetic/binary_trees.h"
#include "workloads/synthetic/fragmenter.h"
#include "workloads/synthetic/general_mutator.h"
#include "workloads/synthetic/lru_cache.h"
#include "workloads/synthetic/native_memory.h"
#include "workloads/synthetic/programs.h"

namespace workloads {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Workload variant(const std::string& name, const std::vector<std::string>& assignments) {
  Workload workload = load_workload(name);
  workload.set_parameters(assignments);
  return workload;
}

/// Each allocates some megabytes, and keeps at most a few hundred kilobytes.
std::vector<Workload> small_workloads() {
  return {variant("binary-trees", {"lasting_depth=10", "max_depth=9", "nodes=200000"}),
          variant("lru-cache", {"entries=700", "keys=4000", "requests=40000"}),
          variant("fragmenter", {"batch_size=128k", "max_size=16k", "batches=40"}),
          variant("mutator", {"allocations=40000", "live_size=200k", "short_lifetime=50", "mutation_percent=150"}),
          variant("mutator", {"allocations=40000", "live_size=200k", "short_lifetime=50", "threads=4"})};
}

std::vector<std::string> collecting_configs() {
  std::vector<std::string> names = gc::preset_names();
  std::erase(names, "epsilon");
  return names;
}

SyntheticResult run(const Workload& workload, const std::string& config, std::vector<std::string> flags) {
  flags.push_back("-XX:GCConfig=" + config);
  return run_collected(workload, 7, gc::Settings::from_flags(flags));
}

class OnEachCollector : public testing::TestWithParam<std::string> {};

TEST_P(OnEachCollector, GivesTheChecksumOfMalloc) {
  for (const Workload& workload : small_workloads()) {
    SyntheticResult result = run(workload, GetParam(), {"-Xmx4m"});
    EXPECT_EQ(result.checksum, run_on_malloc(workload, 7)) << workload.name;
    EXPECT_GT(result.pauses, 0U) << workload.name;
  }
}

TEST_P(OnEachCollector, GivesTheSameChecksumUnderStress) {
  for (const Workload& workload : small_workloads()) {
    SyntheticResult result = run(workload, GetParam(), {"-Xmx4m", "-XX:GCStress=499"});
    EXPECT_EQ(result.checksum, run_on_malloc(workload, 7)) << workload.name;
    EXPECT_GT(result.pauses, 80U) << workload.name;
  }
}

TEST_P(OnEachCollector, KeepsEveryPointerInARootAcrossEveryAllocation) {
  for (const Workload& workload :
       {variant("binary-trees", {"lasting_depth=3", "max_depth=4", "nodes=200"}),
        variant("lru-cache", {"entries=7", "keys=40", "requests=150"}),
        variant("fragmenter", {"batch_size=512", "max_size=64", "survival_percent=50", "batches=8"}),
        variant("mutator", {"allocations=100", "live_size=2k", "short_lifetime=3", "survival_percent=30"})}) {
    EXPECT_EQ(run(workload, GetParam(), {"-Xmx4m", "-XX:GCStress=1"}).checksum, run_on_malloc(workload, 7));
  }
}

TEST_P(OnEachCollector, AFullHeapEndsEveryThread) {
  EXPECT_THROW(run(variant("mutator", {"live_size=16m", "threads=3"}), GetParam(), {"-Xmx4m"}), std::bad_alloc);
}

INSTANTIATE_TEST_SUITE_P(Synthetic, OnEachCollector, testing::ValuesIn(collecting_configs()), [](const auto& info) {
  std::string name = info.param;
  std::ranges::replace(name, '-', '_');
  return name;
});

TEST(Synthetic, TheSeedDecidesTheChecksum) {
  for (const Workload& workload : small_workloads()) {
    EXPECT_EQ(run_on_malloc(workload, 1), run_on_malloc(workload, 1));
    EXPECT_NE(run_on_malloc(workload, 1), run_on_malloc(workload, 2));
  }
}

/// Knows which objects are allocated, so that it sees a leak, a second free, or a link to a freed object being
/// followed.
class AuditedMemory : public MallocMemory {
 public:
  template <uint32_t kLinks>
  Pointer new_record() {
    return note(MallocMemory::new_record<kLinks>());
  }
  Pointer new_table(uint32_t length) { return note(MallocMemory::new_table(length)); }
  Pointer new_words(uint32_t length) { return note(MallocMemory::new_words(length)); }
  Pointer link(Pointer object, size_t index) {
    if (!live.contains(object)) throw std::logic_error("use after free");
    return MallocMemory::link(object, index);
  }
  void free(Pointer object) {
    if (live.erase(object) == 0) throw std::logic_error("double free");
    MallocMemory::free(object);
  }

  std::set<Pointer> live;
  size_t most_live = 0;

 private:
  Pointer note(Pointer object) {
    live.insert(object);
    most_live = std::max(most_live, live.size());
    return object;
  }
};

template <template <class> class Program>
size_t most_live_objects(const Workload& workload) {
  AuditedMemory memory;
  Program<AuditedMemory>(memory, workload.parameters, Random(3)).run();
  EXPECT_EQ(memory.live.size(), 0U) << workload.name;
  return memory.most_live;
}

TEST(Synthetic, FreesEachObjectOnceAndAsItDies) {
  std::vector<Workload> workloads = small_workloads();
  EXPECT_EQ(most_live_objects<BinaryTrees>(workloads[0]), 2047U + 1023);
  EXPECT_EQ(most_live_objects<LruCache>(workloads[1]), 2U * 700 + 2);
  EXPECT_LT(most_live_objects<Fragmenter>(workloads[2]), 8192U + 1000);
  Workload fixed_size = variant("mutator", {"allocations=9000", "min_size=56", "max_size=56", "live_size=100000",
                                            "short_lifetime=50", "mutation_percent=150"});
  EXPECT_EQ(most_live_objects<GeneralMutator>(fixed_size), 2U * (1000 + 50 + 1) + 2);
}

TEST(Synthetic, RunsAtTheLeastValueOfEachParameter) {
  for (const Workload& workload : small_workloads()) {
    for (const gc::Option& option : synthetic_parameters(workload.program)) {
      Workload least = workload;
      if (option.name == "max_size") least.set_parameters({"min_size=8"});
      least.set_parameters({fmt::format("{}={}", option.name, option.min)});
      EXPECT_EQ(run(least, "copying", {"-Xmx4m"}).checksum, run_on_malloc(least, 7)) << option.name;
    }
  }
}

Workload read(const std::string& json) { return read_workload(gc::JsonValue::parse(json, "w.json"), "/some/where"); }

void expect_refusal(const std::string& json, const std::string& message) {
  EXPECT_THAT([&] { read(json); }, ThrowsMessage<gc::InputError>(HasSubstr(message))) << json;
}

TEST(Descriptions, AllLoadAndSayWhatTheyAre) {
  ASSERT_THAT(workload_names(), testing::Contains("h2-large"));
  for (const std::string& name : workload_names()) {
    Workload workload = load_workload(name);
    EXPECT_EQ(workload.name, name);
    EXPECT_NE(workload.description, "");
    EXPECT_EQ(workload.jars.empty(), workload.packages.empty()) << name;
  }
}

TEST(Descriptions, AVariantChangesOnlyWhatItNames) {
  Parameters expected = load_workload("mutator").parameters;
  expected["live_size"] = 64 << 20;
  EXPECT_EQ(read(R"({"name": "big", "base": "mutator", "parameters": {"live_size": "64 MB"}})").parameters, expected);
}

TEST(Descriptions, AUsersProgramRunsBesideItsDescription) {
  Workload workload = read(R"({"name": "mine", "java": ["-jar", "app.jar", "a b"]})");
  EXPECT_EQ(workload.directory, "/some/where/");
  EXPECT_THAT(java_arguments(workload, 1, "/no/jdk"), testing::ElementsAre("-jar", "app.jar", "a b"));
}

TEST(Descriptions, MistakesAreNamed) {
  expect_refusal(R"("binary-tree")", R"(w.json:1:1: unknown workload "binary-tree"; did you mean "binary-trees"?)");
  expect_refusal(R"({"name": "x", "bass": "h2"})", R"(did you mean "base"?)");
  expect_refusal(R"({"name": "x", "base": "h2", "parameters": {"thread": 1}})", R"(did you mean "threads"?)");
  expect_refusal(R"({"name": "x", "base": "mutator", "parameters": {"threads": 0}})", "from 1 to 1024");
  expect_refusal(R"({"name": "x", "base": "fragmenter", "parameters": {"min_size": "1m"}})", R"(at most "max_size")");
  expect_refusal(R"({"name": "x", "synthetic": "binary-trees", "parameters": {"nodes": 5}})", "lasting_depth");
  expect_refusal(R"({"name": "x", "java": ["-Xmx1g", "Main"]})", "leave out -Xmx");
  expect_refusal(R"({"name": "x", "java": []})", "must name a program");
  expect_refusal(R"({"java": ["Main"]})", R"("name")");
}

TEST(Descriptions, AMissingJarNamesItsPackage) {
  Workload workload = load_workload("xalan");
  workload.jars.emplace_back("not-installed.jar");
  EXPECT_THAT(
      [&] { java_arguments(workload, 1, "/no/jdk"); },
      ThrowsMessage<gc::InputError>(testing::AllOf(HasSubstr("not-installed.jar"), HasSubstr("libxalan2-java"))));
}

TEST(Process, TellsItsEndsApart) {
  EXPECT_EQ(run_process({.words = {"sh", "-c", "exit 5"}}).status, 5);
  EXPECT_EQ(run_process({.words = {"sh", "-c", "kill -TERM $$"}}).status, 128 + SIGTERM);
  EXPECT_EQ(run_process({.words = {"/no/such/program"}}).status, 127);
  EXPECT_FALSE(run_process({.words = {"true"}}).timed_out);
  EXPECT_TRUE(run_process({.words = {"sleep", "1000"}, .timeout_seconds = 0.05}).timed_out);
}

}  // namespace
}  // namespace workloads
