#include "gc/collectors/g1.h"

#include <gmock/gmock.h>

#include <iostream>

#include "gc/check/checker.h"
#include "gc/driver/heap_state.h"
#include "tests/gc/small_program.h"

namespace gc::testing {
namespace {

using ::testing::AnyOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;

constexpr size_t kRegionBytes = 64 << 10;

std::vector<std::string> g1_flags(const std::vector<std::string>& more) {
  std::vector<std::string> flags = {
      "-XX:+UseG1GC", "-Xms4m", "-Xmx4m", "-XX:G1HeapRegionSize=64k", "-XX:+VerifyBeforeGC", "-XX:+VerifyAfterGC"};
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

/// A heap of 64 regions, whose concurrent work and clock move only when the test says so.
class G1Program : public SmallProgram {
 public:
  explicit G1Program(const std::vector<std::string>& more = {}) : SmallProgram(g1_flags(more)) {
    state.cycles.leave_to_scheduler();
    state.context.journal.use_clock(clock_ms);
  }

  void young_pause() { state.policy.collect_some(thread, "Test"); }

  void run_cycle() {
    state.cycles.request_cycle("Test");
    while (state.cycles.pause(thread) || state.cycles.step(thread, 1000)) continue;
  }

  /// Keeps one node in `period` of the list in root 0.
  void thin_out(size_t period) {
    for (Ref kept = roots[0]; kept != Ref::null; kept = next_of(kept)) {
      Ref next = next_of(kept);
      for (size_t i = 1; i < period && next != Ref::null; i++) next = next_of(next);
      thread.store(kept, next_of(kept), next);
    }
  }

  size_t old_bytes() { return host.heap.pools().back().usage.used; }
  const Pause& last() const { return pauses().back(); }

  Heap::State& state = host.heap.state();
  double clock_ms = 0;
};

auto says(const char* text) { return Field(&Pause::notes, Contains(Field(&Note::text, HasSubstr(text)))); }

TEST(G1, SizesRegionsAsHotSpotDoes) {
  std::vector<std::pair<const char*, size_t>> sizes = {
      {"-Xmx64k", 4 << 10}, {"-Xmx8m", 128 << 10}, {"-Xmx16m", 1 << 20}};
  if (kLargestHeap > size_t{5} << 30) {
    sizes.insert(sizes.end(), {{"-Xmx2g", 1 << 20}, {"-Xmx3g", 2 << 20}, {"-Xmx5g", 4 << 20}});
  }
  for (auto [flag, bytes] : sizes) {
    EXPECT_EQ(TestHost({"-XX:+UseG1GC", flag}).heap.state().context.journal.region_bytes, bytes) << flag;
  }
  EXPECT_THROW(TestHost({"-XX:+UseG1GC", "-Xmx8m", "-XX:G1HeapRegionSize=4m"}), InputError);
}

TEST(G1, AnObjectOfMoreThanHalfARegionIsHumongousAndStaysPut) {
  G1Program p;
  p.roots[0] = p.new_bytes(kRegionBytes / 2 - kArrayDataOffset);
  EXPECT_EQ(p.old_bytes(), 0);
  Ref humongous = p.roots[1] = p.new_bytes(kRegionBytes / 2 - kArrayDataOffset + 1);
  EXPECT_EQ(p.old_bytes(), kRegionBytes);
  p.young_pause();
  EXPECT_EQ(p.roots[1], humongous);
}

TEST(G1, ReclaimsAHumongousArrayInTheFirstPauseAfterItsLastHolderLetsGo) {
  for (bool eagerly : {true, false}) {
    G1Program p({eagerly ? "-XX:+G1EagerReclaimHumongousObjects" : "-XX:-G1EagerReclaimHumongousObjects"});
    p.roots[0] = p.new_node(0);
    p.collect();
    size_t holder_only = p.old_bytes();
    p.roots[1] = p.new_bytes(100'000);
    p.link(0, 1);
    p.roots[1] = Ref::null;
    // It is found through a dirty card first, and after refinement through its remembered set.
    for (int pauses = 0; pauses < 3; pauses++) {
      p.fill_until_pause();
      EXPECT_GE(p.old_bytes(), holder_only + 2 * kRegionBytes);
      while (p.state.cycles.step(p.thread, 1000)) continue;
    }
    p.link(0, 1);
    p.young_pause();
    EXPECT_EQ(p.old_bytes() < kRegionBytes, eagerly);
  }
}

TEST(G1, RemarkFreesTheRegionsWithNothingAlive) {
  G1Program p;
  p.grow_list(0, 40'000);
  p.collect();
  p.roots[0] = Ref::null;
  size_t before = p.pauses().size();
  p.run_cycle();
  ASSERT_EQ(p.pauses().size(), before + 3);
  const Pause* cycle = &p.pauses()[before];
  EXPECT_EQ(cycle[0].variant, "Concurrent Start");
  EXPECT_EQ(cycle[1].kind.name, "Remark");
  EXPECT_EQ(cycle[2].kind.name, "Cleanup");
  EXPECT_EQ(cycle[1].number, cycle[0].number + 1);
  EXPECT_EQ(cycle[2].number, cycle[1].number);
  EXPECT_GT(total_usage(cycle[1].before).used, 40'000 * kNodeBytes - 1);
  EXPECT_EQ(total_usage(cycle[1].after).used, 0);
}

TEST(G1, CountsGarbageAndTheEndsOfHumongousRegionsAsHoles) {
  G1Program p;
  p.roots[1] = p.new_bytes(kRegionBytes);
  p.grow_list(0, 1000);
  p.young_pause();
  size_t unused_end = kRegionBytes - kArrayDataOffset;
  EXPECT_EQ(p.last().hole_bytes, unused_end);
  p.collect();
  p.thin_out(2);
  p.run_cycle();
  EXPECT_NEAR(p.last().hole_bytes.value_or(0), unused_end + 500 * kNodeBytes, kBlockBytes);
}

TEST(G1, PromotesSurvivorsThatKeepManyCardsDirty) {
  constexpr uint32_t kLength = 1 << 20;
  G1Program p({"-Xms8m", "-Xmx8m", "-XX:InitiatingHeapOccupancyPercent=100"});
  TypeId array = p.host.heap.add_type({.name = "Object[]", .shape = Shape::ref_array});
  p.roots[0] = p.thread.allocate_array(array, kLength, 2);
  p.roots[1] = p.new_node(0);
  for (Ref& slot : element_slots(p.roots[0])) p.thread.store(p.roots[0], slot, p.roots[1]);
  p.young_pause();
  EXPECT_EQ(p.host.heap.pools()[1].usage.used, kNodeBytes);
  p.young_pause();
  EXPECT_EQ(p.host.heap.pools()[1].usage.used, 0);
  EXPECT_EQ(std::ranges::count(element_slots(p.roots[0]), p.roots[1]), kLength);
}

TEST(G1, MarkingStartsWhenTheOldRegionsPassTheirShare) {
  for (auto [flag, variant] : {std::pair{"-XX:InitiatingHeapOccupancyPercent=20", "Concurrent Start"},
                               std::pair{"-XX:InitiatingHeapOccupancyPercent=30", "Normal"}}) {
    G1Program p({flag});
    p.roots[0] = p.new_bytes(1 << 20);
    p.young_pause();
    EXPECT_EQ(p.last().variant, variant);
  }
}

TEST(G1, AMixedPauseTakesTheRegionsWithTheMostGarbageFirst) {
  G1Program p({"-XX:G1HeapWastePercent=0", "-XX:InitiatingHeapOccupancyPercent=100"});
  p.grow_list(1, 25'000);
  p.collect();
  p.grow_list(0, 25'000);
  p.collect();
  p.thin_out(10);
  std::swap(p.roots[0], p.roots[1]);
  p.thin_out(2);
  p.run_cycle();

  auto addresses = [&](size_t root) {
    std::vector<Ref> all;
    for (Ref node = p.roots[root]; node != Ref::null; node = next_of(node)) all.push_back(node);
    return all;
  };
  std::vector<Ref> half_alive = addresses(0);
  std::vector<Ref> tenth_alive = addresses(1);
  p.young_pause();
  EXPECT_EQ(p.last().variant, "Mixed");
  EXPECT_THAT(p.last(), says("Took the 6 of"));
  EXPECT_EQ(addresses(0), half_alive);
  EXPECT_NE(addresses(1), tenth_alive);

  while (p.last().variant == "Mixed") p.young_pause();
  EXPECT_EQ(list_length(p.roots[0]), 12'500);
  EXPECT_EQ(list_length(p.roots[1]), 2'500);
  EXPECT_LT(p.old_bytes(), 15'000 * kNodeBytes + kRegionBytes);
}

TEST(G1, EdenIsAsLargeAsThePauseGoalHasTimeFor) {
  auto eden_regions = [](const std::vector<std::string>& flags) {
    G1Program p(flags);
    p.young_pause();
    return p.host.heap.pools().front().usage.committed / kRegionBytes;
  };
  size_t hurried = eden_regions({"-XX:MaxGCPauseMillis=0.01"});
  size_t between = eden_regions({"-XX:MaxGCPauseMillis=0.5"});
  EXPECT_EQ(hurried, 1);
  EXPECT_GT(between, hurried);
  EXPECT_GT(eden_regions({}), between);
  EXPECT_EQ(eden_regions({"-XX:MaxGCPauseMillis=0.01", "-Xmn1m"}), 16);
}

TEST(G1, ThePauseModelLearnsThePaceAndFollowsARiseAtOnce) {
  PauseModel model;
  for (int i = 0; i < 50; i++) {
    model.learn_time(1, 0, false);
    model.learn_time(1 + 3 * 5, 5, false);
  }
  EXPECT_NEAR(model.predict_ms(2, false), 1 + 3 * 2, 0.01);
  EXPECT_NEAR(model.affordable_cost(10, false), 3, 0.01);
  model.learn_time(1 + 6 * 5, 5, false);
  EXPECT_NEAR(model.predict_ms(2, false), 1 + 6 * 2, 0.01);
}

TEST(G1, ObjectsThatFindNoRoomStayAndTheirRegionsBecomeOld) {
  for (const char* threads : {"-XX:ParallelGCThreads=1", "-XX:ParallelGCThreads=5"}) {
    G1Program p({threads, "-XX:InitiatingHeapOccupancyPercent=100"});
    // The collector learns that nothing survives, and then everything does.
    for (int i = 0; i < 20; i++) p.fill_until_pause();
    size_t count = 0;
    for (size_t before = p.pauses().size(); p.pauses().size() == before;) count += p.grow_list(0, 1);
    EXPECT_THAT(p.pauses(), Contains(says("To-space exhausted")));
    EXPECT_EQ(list_length(p.roots[0]), count);
    p.collect();
    EXPECT_EQ(p.host.heap.usage().used, count * kNodeBytes);
  }
}

TEST(G1, AFullCollectionMakesRoomBetweenHumongousObjects) {
  G1Program p({"-XX:ParallelGCThreads=5"});
  for (Ref& root : p.roots) root = p.new_bytes(7 * kRegionBytes - 100);
  for (size_t i = 0; i < p.roots.size(); i += 2) p.roots[i] = Ref::null;
  elements_of<char>(p.roots[7])[400'000] = 'x';
  EXPECT_NE(p.new_bytes(30 * kRegionBytes), Ref::null);
  EXPECT_EQ(p.last().kind, kFullPause);
  EXPECT_EQ(p.last().cause.text, "G1 Compaction Pause");
  EXPECT_EQ(elements_of<char>(p.roots[7])[400'000], 'x');
}

TEST(G1, GrowsAndShrinksByTheFreeRatios) {
  G1Program p({"-Xms1m", "-Xmx64m", "-XX:-VerifyBeforeGC", "-XX:-VerifyAfterGC"});
  p.grow_list(0, 200'000);
  p.collect();
  Usage usage = p.host.heap.usage();
  EXPECT_LE(usage.used, usage.committed * 60 / 100);
  p.roots[0] = Ref::null;
  for (int i = 0; i < 4; i++) p.collect();
  EXPECT_EQ(p.host.heap.usage().committed, 1 << 20);
}

TEST(G1, MarksAndEvacuatesBesideManyThreads) {
  constexpr uint32_t kSlots = 4000;
  SmallProgram p(g1_flags({"-XX:ParallelGCThreads=5", "-XX:ConcGCThreads=2", "-XX:InitiatingHeapOccupancyPercent=10",
                           "-XX:-G1UseAdaptiveIHOP", "-XX:MaxTenuringThreshold=1", "-Xmn256k"}));
  TypeId array = p.host.heap.add_type({.name = "Node[]", .shape = Shape::ref_array, .element_shift = 2});
  p.host.shared_roots = {p.thread.allocate_array(array, kSlots, 2)};
  std::atomic<uint32_t> seeds = 1;
  std::atomic<size_t> wrong = 0;
  p.run_threads(4, [&](Thread& thread) {
    for (uint32_t i = 0, random = seeds++; i < 150'000; i++) {
      auto next_index = [&] { return (random = random * 1664525 + 1013904223) / 4096 % kSlots; };
      if (i % 20'000 == 0) thread.allocate_array(p.bytes, 50'000, 0);
      Ref node = thread.allocate(p.node, kNodeBytes);
      Ref table = p.host.shared_roots[0];
      size_t index = value_of(node) = next_index();
      if (Ref dropped = load_raw(element_slots(table)[index]); dropped != Ref::null) {
        wrong += value_of(dropped) != index ? 1 : 0;
        thread.store(dropped, next_of(dropped), Ref::null);
      }
      thread.store(node, next_of(node), load_raw(element_slots(table)[next_index()]));
      thread.store(table, element_slots(table)[index], node);
      thread.poll();
    }
  });
  p.host.heap.finish(p.thread);
  EXPECT_EQ(wrong, 0);
  EXPECT_THAT(p.pauses(), Contains(Field(&Pause::variant, "Concurrent Start")));
}

TEST(G1, ARememberedSetHoldsEachSlotOnceAndDropsThoseOfAnEarlierEpoch) {
  using Slots = std::vector<RememberedSet::SlotNumber>;
  std::array<Ref, 2> chunks{};
  RememberedSet set;
  set.add(&chunks[1], 0, Slots{2, 9});
  set.add(&chunks[0], 0, Slots{5});
  set.add(&chunks[1], 0, Slots{2, 4});
  EXPECT_EQ(set.size(), 4);
  EXPECT_THAT(set.sources()[1].slots, ElementsAre(2, 4, 9));
  set.add(&chunks[1], 1, Slots{7});
  EXPECT_EQ(set.size(), 2);
  EXPECT_TRUE(set.contains(&chunks[1], 1, 7));
  EXPECT_FALSE(set.contains(&chunks[1], 1, 2));
  EXPECT_FALSE(set.contains(&chunks[0], 1, 5));
}

constexpr uint32_t kSeeds = 300;

std::string fault_without(check::Omission omission) {
  std::optional<check::Failure> failure = check::check({.config = "g1", .seeds = kSeeds, .omission = omission});
  return failure ? failure->fault : "";
}

TEST(G1Check, PassesAsItIs) { EXPECT_EQ(fault_without(check::Omission::none), ""); }
TEST(G1Check, CatchesAMissingSnapshotBarrier) {
  EXPECT_THAT(fault_without(check::Omission::before_write), HasSubstr("white"));
}
TEST(G1Check, CatchesAMissingRegionBarrier) {
  EXPECT_THAT(fault_without(check::Omission::after_write), HasSubstr("card"));
}
TEST(G1Check, CatchesAMissingWeakReadBarrier) {
  EXPECT_THAT(fault_without(check::Omission::weak_read), AnyOf(HasSubstr("white"), HasSubstr("while a root reaches")));
}

/// Loses one slot of an old region's remembered set, once that is complete.
class ForgetfulG1 final : public G1 {
 public:
  using G1::G1;

  void pause() override {
    G1::pause();
    for (Region& region : space_.regions.committed()) {
      if (region.kind != RegionKind::old || region.tracking != Tracking::complete) continue;
      RememberedSet rest;
      size_t skipped = 1;
      for (const RememberedSet::Source& source : region.remembered.sources()) {
        rest.add(source.chunk, source.epoch, std::span(source.slots).subspan(std::exchange(skipped, 0)));
      }
      region.remembered = rest;
    }
  }
};

/// Its barrier sees references to young objects, but none from one old region to another.
class YoungOnlyBarrierG1 final : public G1 {
 public:
  using G1::G1;

  BarrierKind barrier_kind() const override { return BarrierKind::generic; }
  std::unique_ptr<SlowPaths> new_slow_paths(Mutator& /*mutator*/) override {
    return std::make_unique<YoungOnly>(*this);
  }

 private:
  struct YoungOnly final : MarkingBarrier {
    explicit YoungOnly(YoungOnlyBarrierG1& g1) : MarkingBarrier(g1.cycle_.marker().log()), g1(g1) {}

    void after_write(Ref /*object*/, std::span<Ref> slots) override {
      for (Ref& slot : slots) {
        if (slot != Ref::null && g1.space_.regions.of(address_of(slot)).is_young())
          g1.fast_paths().regions.record(slot, slot);
      }
    }

    YoungOnlyBarrierG1& g1;
  };
};

/// For a child process, so that no other test sees the collector.
template <class Faulty>
void print_fault_and_exit() {
  CollectorInfo info = *find_collector("g1");
  info.name = "faulty-g1";
  info.alias = {};
  Registration<Faulty> registration(info);
  std::string fault;
  for (uint32_t seed = 1; seed <= kSeeds && fault.empty(); seed++) {
    fault = check::run_trial(check::settings_for({.config = "faulty-g1"}, seed), check::random_program(seed));
  }
  std::cerr << fault;
  std::_Exit(0);
}

TEST(G1Check, CatchesALostRememberedSetEntry) {
  EXPECT_EXIT(print_fault_and_exit<ForgetfulG1>(), ::testing::ExitedWithCode(0), "remembered set lacks the slot");
}

TEST(G1Check, CatchesABarrierThatIgnoresOldRegions) {
  EXPECT_EXIT(print_fault_and_exit<YoungOnlyBarrierG1>(), ::testing::ExitedWithCode(0),
              "remembered set lacks the slot");
}

}  // namespace
}  // namespace gc::testing
