// Several workers in a pause: they must leave the graph that one would. Most tests use more workers than cores.

#include <gmock/gmock.h>

#include <latch>
#include <random>
#include <set>

#include "gc/generations/adaptive_sizing.h"
#include "gc/threads/work_stealing.h"
#include "tests/gc/matchers.h"
#include "tests/gc/small_program.h"

namespace gc::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

constexpr size_t kMegabyte = 1 << 20;

/// What the parts of a collector need, with no collector.
struct BareHeap : Threads {
  explicit BareHeap(std::vector<std::string> flags = {})
      : context(host, with_parallel(std::move(flags)), references, *this) {}

  void wake_collector() override {}
  bool try_handshake(const std::function<void(Mutator&)>& /*operation*/) override { return false; }

  static Settings with_parallel(std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"-XX:+UseParallelGC", "-Xms24m", "-Xmx192m"});
    return Settings::from_flags(flags);
  }

  TestHost host{{"-Xmx1m"}};
  ReferenceProcessor references{0};
  HeapContext context;
};

TEST(Workers, RunEachTaskOnce) {
  BareHeap heap;
  Workers workers(heap.context, 8);
  for (size_t tasks = 0; tasks < 200; tasks++) {
    std::vector<int> runs(tasks);
    workers.for_each(tasks, [&](size_t task) { runs[task]++; });
    ASSERT_THAT(runs, Each(1));
  }
}

TEST(Workers, AllWorkAtOnce) {
  BareHeap heap;
  Workers workers(heap.context, 8);
  std::latch all_began(8);
  std::vector<std::thread::id> threads(8);
  workers.for_each(8, [&](size_t task) {
    all_began.arrive_and_wait();
    threads[task] = std::this_thread::get_id();
  });
  EXPECT_EQ(std::set(threads.begin(), threads.end()).size(), 8);
}

TEST(WorkStealing, AHelperStealsWhatIsOfferedAndTheLeadWaitsForIt) {
  BareHeap heap;
  Workers workers(heap.context, 3);
  WorkStealing<int> stealing(workers);
  std::latch stolen(1);
  int done = 0;
  stealing.become_busy();
  workers.run([&](size_t worker) {
    if (worker == 0) {
      EXPECT_TRUE(stealing.is_alone());
      stealing.offer(0, 42);
      stolen.wait();
      stealing.become_idle();
      EXPECT_EQ(stealing.steal(0), std::nullopt);
      EXPECT_EQ(done, 42);
    } else if (std::optional<int> work = stealing.steal(worker)) {
      EXPECT_FALSE(stealing.is_alone());
      stolen.count_down();
      done = *work;
      stealing.become_idle();
    }
  });
}

TEST(PromotionBuffer, LeavesAGapOnlyBelowAnotherWorkersBufferAndZeroesIt) {
  std::vector<std::byte> memory(4096, std::byte{1});
  Address begin = memory.data();
  BumpSpace space({begin, begin + memory.size()});
  PromotionBuffer first(space, 1024, {});
  PromotionBuffer second(space, 1024, {});
  Range first_free;
  Range second_free;
  EXPECT_EQ(first.allocate(first_free, 1000), begin);
  EXPECT_EQ(first.allocate(first_free, 1000), begin + 1000);
  EXPECT_EQ(second.allocate(second_free, 8), begin + 2024);
  EXPECT_EQ(first.allocate(first_free, 1000), begin + 3048);
  EXPECT_EQ(first.allocate(first_free, 1000), nullptr);
  first.retire(first_free);
  second.retire(second_free);
  EXPECT_EQ(first.filled_bytes(), 3000);
  EXPECT_EQ(second.filled_bytes(), 8);
  EXPECT_EQ(std::ranges::count(memory, std::byte{0}), 24 + 1016);
}

/// A graph with work for every path: long arrays of references and of bytes, lists, objects that many others share,
/// weak references, and garbage in between. Each object has its own hash.
class WideGraph : public SmallProgram {
 public:
  static constexpr uint32_t kTableLength = 70'000;

  WideGraph(const std::vector<std::string>& flags, uint32_t seed) : SmallProgram(flags), random_(seed) {
    roots[kTable] = number(thread.allocate_array(array_, kTableLength, 2));
    roots[kShared] = number(new_node(0));
    roots[kNew] = new_reference(Strength::weak, kShared);
    weak_ = type_of(roots[kNew]);
  }

  /// Returns false if memory ran out.
  bool change(int steps) {
    for (int i = 0; i < steps; i++) {
      Ref object = number(new_object());
      if (object == Ref::null) return false;
      for (Ref& slot : slots_of(object).first(std::min<size_t>(slots_of(object).size(), 300))) {
        thread.store(object, slot, random_() % 4 == 0 ? roots[kShared] : any_entry());
      }
      if (random_() % 4 != 0) thread.store(roots[kTable], any_entry(), object);
    }
    return true;
  }

  /// Of all that is strongly reachable: the hashes, sizes and last bytes, and who points at whom.
  size_t fingerprint() {
    size_t sum = 0;
    walk([&](Ref object, bool first) {
      sum = sum * 31 + header_of(object).hash();
      if (first && type_of(object) == bytes)
        sum += length_of(object) + elements_of<uint8_t>(object)[length_of(object) - 1];
    });
    return sum;
  }

  /// Where each object is, as an offset from the table.
  std::vector<ptrdiff_t> layout() {
    std::vector<ptrdiff_t> offsets;
    walk([&](Ref object, bool) { offsets.push_back(address_of(object) - address_of(roots[kTable])); });
    return offsets;
  }

  /// Runs `collection`, which must leave the graph as it was.
  void expect_unchanged_by(auto collection) {
    size_t before = fingerprint();
    collection();
    EXPECT_EQ(fingerprint(), before);
  }

 private:
  enum Root : uint8_t { kTable, kShared, kNew };

  Ref new_object() {
    size_t choice = random_() % 10'000;
    if (choice < 2) return thread.allocate_array(array_, random_() % 100'000, 2);
    if (choice < 200) return thread.allocate_array(array_, random_() % 8, 2);
    if (choice < 1000) return thread.allocate(weak_, 24);
    if (choice < 8000) return new_node(choice);
    uint32_t length = 1 + random_() % (choice < 8002 ? 400'000 : 100);
    Ref data = new_bytes(length);
    if (data != Ref::null) elements_of<uint8_t>(data)[length - 1] = choice;
    return data;
  }

  Ref number(Ref object) {
    if (object != Ref::null) header_word(object) |= ++count_ << Header::kHashShift;
    return object;
  }

  Ref& any_entry() { return elements_of<Ref>(roots[kTable])[random_() % kTableLength]; }

  std::span<Ref> slots_of(Ref object) const {
    if (type_of(object) == array_) return element_slots(object);
    return {&next_of(object), type_of(object) == bytes ? 0U : 1U};
  }

  /// Calls `visit(object, is_first_visit)` for each strong edge. An object must have one copy.
  void walk(auto visit) {
    std::vector<Ref> places(count_ + 1);
    std::vector<Ref> pending = {roots[kTable]};
    while (!pending.empty()) {
      Ref object = pending.back();
      pending.pop_back();
      if (object == Ref::null) continue;
      Ref known = std::exchange(places.at(header_of(object).hash()), object);
      ASSERT_TRUE(known == Ref::null || known == object);
      visit(object, known == Ref::null);
      if (known == Ref::null && type_of(object) != weak_) std::ranges::copy(slots_of(object), back_inserter(pending));
    }
  }

  std::mt19937 random_;
  uint64_t count_ = 0;
  TypeId array_ = host.heap.add_type({.name = "Object[]", .shape = Shape::ref_array, .element_shift = 2});
  TypeId weak_ = 0;
};

class ManyWorkers : public ::testing::TestWithParam<std::string> {
 protected:
  static std::vector<std::string> flags(const std::string& heap, int workers) {
    return {"-XX:GCConfig=" + GetParam(), "-Xms" + heap, "-Xmx" + heap, "-XX:+VerifyAfterGC",
            "-XX:ParallelGCThreads=" + std::to_string(workers)};
  }
};

TEST_P(ManyWorkers, KeepAWideGraph) {
  for (int workers : {2, 7}) {
    WideGraph graph(flags("32m", workers), workers);
    for (int round = 1; round <= 6; round++) {
      ASSERT_TRUE(graph.change(60'000));
      graph.expect_unchanged_by([&] { round % 3 == 0 ? graph.collect() : graph.fill_until_pause(); });
    }
  }
}

TEST_P(ManyWorkers, KeepAWideGraphWhilePromotionFailsAndTheOldGenerationOverflows) {
  std::vector<std::string> small_old = flags("9m", 5);
  small_old.emplace_back("-Xmn8m");
  WideGraph graph(small_old, 1);
  ASSERT_TRUE(graph.change(70'000));
  graph.expect_unchanged_by([&] { graph.fill_until_pause(); });
  graph.expect_unchanged_by([&] { graph.collect(); });
  EXPECT_THAT(graph.pauses(), ::testing::Contains(has_note("Promotion failed")));
  EXPECT_GT(graph.host.heap.pools().front().usage.used, 0);
}

INSTANTIATE_TEST_SUITE_P(Presets, ManyWorkers,
                         ::testing::Values("parallel", "parallel-serial-old", "parnew-serial-old"), config_test_name);

TEST(ParallelCompaction, LeavesTheHeapThatOneWorkerDoes) {
  auto compact = [](const std::string& workers) {
    WideGraph graph({"-XX:+UseParallelGC", "-Xms96m", "-Xmx96m", "-XX:ParallelGCThreads=" + workers}, 3);
    for (int round = 0; round < 3; round++) {
      graph.change(100'000);
      graph.collect();
    }
    EXPECT_EQ(graph.pauses().size(), 3);
    return graph.layout();
  };
  EXPECT_EQ(compact("6"), compact("1"));
}

TEST(Parallel, HasHotSpotsSizesAndNames) {
  TestHost host({"-XX:+UseParallelGC", "-Xms96m", "-Xmx96m"});
  std::vector<std::string> facts;
  for (const Pool& pool : host.heap.pools()) facts.push_back(pool.name + " " + format_size(pool.usage.committed));
  for (const PauseTotal& total : host.heap.pause_totals()) facts.push_back(total.name);
  EXPECT_THAT(
      facts, ElementsAre("PS Eden Space 24m", "PS Survivor Space 4m", "PS Old Gen 64m", "PS Scavenge", "PS MarkSweep"));
}

TEST(Parallel, PutsAnObjectOfHalfOfEdenInTheOldGenerationIfEdenIsFull) {
  SmallProgram p({"-XX:+UseParallelGC", "-Xms20m", "-Xmx20m", "-Xmn10m"});
  for (size_t root : {0, 1, 2}) p.roots[root] = p.new_bytes(2 * kMegabyte);
  p.new_bytes(4 * kMegabyte);
  EXPECT_THAT(p.pauses(), ElementsAre());
  EXPECT_EQ(p.host.heap.pools().back().usage.used, array_bytes(4 * kMegabyte, 0));
}

TEST(Parallel, NamesAFullCollectionOfItsOwnChoosingErgonomics) {
  SmallProgram p({"-XX:+UseParallelGC", "-Xms20m", "-Xmx20m", "-Xmn10m"});
  for (size_t root : {0, 1, 2}) p.roots[root] = p.new_bytes(2 * kMegabyte);
  for (int i = 0; i < 2; i++) p.fill_until_pause();
  EXPECT_EQ(p.pauses().back().cause.text, "Ergonomics");
}

TEST(Parallel, ResizesItsSpacesUnlessToldNotTo) {
  auto eden_after_pauses = [](const std::string& flag) {
    SmallProgram p(
        {"-XX:+UseParallelGC", "-Xms12m", "-Xmx48m", "-XX:GCTimeRatio=1000000000", "-XX:+VerifyAfterGC", flag});
    p.grow_list(0, 100);
    for (int i = 0; i < 10; i++) p.fill_until_pause();
    EXPECT_LE(p.host.heap.usage().max, 48 * kMegabyte);
    return format_size(p.host.heap.pools().front().usage.committed);
  };
  EXPECT_EQ(eden_after_pauses("-XX:-UseAdaptiveSizePolicy"), "3m");
  EXPECT_EQ(eden_after_pauses("-XX:+UseAdaptiveSizePolicy"), "16256k");
}

/// The policy, fed with made-up times. Eden is 6 MB at first, and the young generation at most 64 MB.
struct Ergonomics : BareHeap {
  using BareHeap::BareHeap;

  /// The program allocates a megabyte in 10 ms, and a pause takes `ms_per_mb` for each megabyte of eden.
  YoungSizes run(int collections, double ms_per_mb, const Survivors& survivors = {}) {
    for (int i = 0; i < collections; i++) {
      double megabytes = static_cast<double>(policy.young_sizes().eden) / kMegabyte;
      double start = now_ms += 10 * megabytes;
      policy.after_young(start, now_ms += ms_per_mb * megabytes, survivors);
    }
    return policy.young_sizes();
  }

  YoungGeneration young{context};
  AdaptiveSizing policy{context, young};
  double now_ms = 0;
};

TEST(AdaptiveSizing, GrowsEdenForThroughputAfterAWarmUpAndGivesItBackOnceThatIsMet) {
  Ergonomics heap;
  EXPECT_EQ(heap.run(4, 1).eden, 6 * kMegabyte);
  EXPECT_EQ(heap.run(1, 1).eden, 12 * kMegabyte);
  EXPECT_EQ(heap.run(20, 1).total(), 64 * kMegabyte);
  EXPECT_EQ(heap.run(100, 0.01).total(), 8 * kMegabyte);
}

TEST(AdaptiveSizing, PutsThePauseGoalBeforeThroughput) {
  for (int goal_ms : {3, 20}) {
    Ergonomics heap({"-XX:MaxGCPauseMillis=" + std::to_string(goal_ms)});
    heap.run(40, 1);
    for (int i = 0; i < 20; i++) {
      double pause_ms = static_cast<double>(heap.run(1, 1).eden) / kMegabyte;
      EXPECT_LE(pause_ms, goal_ms * 1.1);
      EXPECT_GE(pause_ms, goal_ms * 0.5);
    }
  }
}

TEST(AdaptiveSizing, FitsTheSurvivorSpacesToWhatSurvives) {
  Ergonomics heap;
  Survivors overflow{.young_bytes = kMegabyte, .promoted_bytes = 2 * kMegabyte, .overflowed = true};
  EXPECT_EQ(heap.run(5, 1, overflow).survivor, 3 * kMegabyte);
  EXPECT_EQ(heap.run(5, 1, {.young_bytes = 60 * kMegabyte}).survivor, 8 * kMegabyte);
  double start = std::exchange(heap.now_ms, heap.now_ms + 10'000);
  heap.policy.after_full(start, heap.now_ms, kMegabyte);
  EXPECT_EQ(heap.run(1, 1, {.young_bytes = 60 * kMegabyte}).survivor, 21'824 << 10) << "once full ones cost more";
}

TEST(AdaptiveSizing, MovesTheThresholdTowardTheCheaperKindOfCollection) {
  Ergonomics heap;
  heap.run(7, 1);
  EXPECT_EQ(heap.policy.tenuring_threshold(), 4);
  double start = std::exchange(heap.now_ms, heap.now_ms + 10'000);
  EXPECT_EQ(heap.policy.after_full(start, heap.now_ms, 5 * kMegabyte), 5 * kMegabyte);
  heap.run(2, 1);
  EXPECT_EQ(heap.policy.tenuring_threshold(), 6);
}

}  // namespace
}  // namespace gc::testing
