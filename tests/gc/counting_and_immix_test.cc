// What is particular to ref-count and to immix.

#include <gmock/gmock.h>

#include <random>

#include "gc/spaces/block_space.h"
#include "tests/gc/small_program.h"

namespace gc::testing {
namespace {

using ::testing::Contains;
using ::testing::Field;
using ::testing::HasSubstr;

const std::vector<std::string> kCounting = {"-XX:GCConfig=ref-count", "-Xmx1m", "-XX:+VerifyAfterGC"};
const std::vector<std::string> kCountingAlone = {"-XX:GCConfig=ref-count", "-Xmx1m", "-XX:+VerifyAfterGC",
                                                 "-XX:-RefCountBackupTrace"};

auto has_note(const std::string& text) { return Field(&Pause::notes, Contains(Field(&Note::text, HasSubstr(text)))); }

/// Makes a cycle of two nodes, has it counted, and drops it.
void drop_counted_cycle(SmallProgram& p) {
  p.roots[0] = p.new_node(0);
  p.roots[1] = p.new_node(1);
  p.link(0, 1);
  p.link(1, 0);
  p.host.weak_roots = {p.roots[0]};
  p.fill_until_pause();
  p.roots[0] = p.roots[1] = Ref::null;
}

TEST(RefCount, OnlyTheBackupTraceCollectsACountedCycle) {
  SmallProgram p(kCounting);
  drop_counted_cycle(p);
  p.fill_until_pause();
  EXPECT_EQ(p.pauses().back().kind.name, "Count");
  EXPECT_NE(p.host.weak_roots[0], Ref::null);
  p.collect();
  EXPECT_EQ(p.host.weak_roots[0], Ref::null);

  SmallProgram leaky(kCountingAlone);
  drop_counted_cycle(leaky);
  leaky.collect();
  EXPECT_EQ(leaky.host.heap.usage().used, 2 * kNodeBytes);
}

TEST(RefCount, TracesByItselfWhenCyclesFillTheHeap) {
  for (bool traces : {true, false}) {
    SmallProgram p(traces ? kCounting : kCountingAlone);
    int rings = 0;
    for (; rings < 20 && p.grow_list(0, 1) == 1; rings++) {
      p.roots[1] = p.roots[0];
      if (p.grow_list(0, 5000) < 5000) break;
      p.link(1, 0);
      if (rings < 7 || !traces) p.fill_until_pause();
      p.roots[0] = p.roots[1] = Ref::null;
    }
    // Each ring has 120 KB.
    EXPECT_EQ(rings, traces ? 20 : 8);
    EXPECT_EQ(::testing::Value(p.pauses(), Contains(has_note("Tracing for cycles"))), traces);
  }
}

TEST(RefCount, CountsFarPastAByteAndBackToZero) {
  constexpr uint32_t kMany = 70'000;
  SmallProgram p(kCountingAlone);
  TypeId table = p.host.heap.add_type({.name = "Object[]", .shape = Shape::ref_array});
  p.roots[0] = p.thread.allocate_array(table, kMany, 2);
  p.host.weak_roots = {p.new_node(7)};
  std::span<Ref> slots = element_slots(p.roots[0]);
  for (Ref& slot : slots) p.thread.store(p.roots[0], slot, p.host.weak_roots[0]);
  for (uint32_t left : {kMany, 65'536U, 257U, 256U, 255U, 1U, 0U}) {
    for (Ref& slot : slots.subspan(left)) p.thread.store(p.roots[0], slot, Ref::null);
    p.collect();
    EXPECT_EQ(p.host.weak_roots[0] != Ref::null, left != 0) << left;
  }
}

TEST(RefCount, LogsASlotOnceAndANewObjectNever) {
  SmallProgram p(kCountingAlone);
  p.grow_list(0, 100);
  p.collect();
  EXPECT_THAT(p.pauses().back(), has_note("Slots logged: 0, counts that fell to zero: 0"));
  for (int i = 0; i < 1000; i++) {
    p.roots[1] = p.new_node(i);
    p.link(0, 1);
  }
  p.collect();
  EXPECT_THAT(p.pauses().back(), has_note("Slots logged: 1, counts that fell to zero: 99"));
  EXPECT_EQ(p.host.heap.usage().used, 2 * kNodeBytes);
}

TEST(RefCount, CountsStayExactWhenThreadsRaceForASlot) {
  SmallProgram p(kCountingAlone);
  p.grow_list(0, 1);
  p.run_threads(4, [&](Thread& thread) {
    for (int i = 0; i < 200'000; i++) {
      Ref node = thread.allocate(p.node, kNodeBytes);
      thread.store(p.roots[0], next_of(p.roots[0]), node);
      thread.poll();
    }
  });
  p.collect();
  EXPECT_EQ(p.host.heap.usage().used, 2 * kNodeBytes);
}

TEST(RefCount, ClearsAndRevivesReferentsWithNoTrace) {
  SmallProgram p(kCountingAlone);
  p.grow_list(0, 3);
  p.roots[1] = p.new_reference(Strength::weak, 0);
  p.roots[2] = p.new_reference(Strength::final, 0);
  p.collect();
  p.roots[0] = Ref::null;
  p.collect();
  EXPECT_EQ(referent_of(p.roots[1]), Ref::null);
  EXPECT_EQ(list_length(referent_of(p.roots[2])), 3);

  p.thread.store(p.roots[2], referent_of(p.roots[2]), Ref::null);
  p.thread.store(p.roots[2], field<Ref>(p.roots[2], kReferenceLayout.inactive), Ref::null);
  p.host.queue.clear();
  p.collect();
  EXPECT_EQ(p.host.heap.usage().used, 2 * kNodeBytes);
  p.roots[1] = p.roots[2] = Ref::null;
  p.collect();
  EXPECT_EQ(p.host.heap.usage().used, 0);
}

TEST(Immix, RecyclesFreeLinesButNotTheRestOfALineInUse) {
  constexpr uint32_t kHalfLine = BlockSpace::kLineBytes / 2 - kArrayDataOffset;
  SmallProgram p({"-XX:GCConfig=immix", "-Xmx4m"});
  for (Ref& root : p.roots) root = p.new_bytes(kHalfLine);
  std::vector<Ref> before(p.roots.begin(), p.roots.end());
  p.roots[1] = p.roots[2] = p.roots[3] = Ref::null;
  p.collect();
  EXPECT_EQ(p.roots[4], before[4]);
  EXPECT_EQ(p.new_bytes(kHalfLine), before[2]);
  EXPECT_EQ(p.new_bytes(kHalfLine), before[3]);
  EXPECT_EQ(address_of(p.new_bytes(kHalfLine)), address_of(before[0]) + 4 * BlockSpace::kLineBytes);
}

/// Makes a list, and then keeps one node in `period`. Returns how many that is.
size_t scatter_survivors(SmallProgram& p, size_t length, size_t period) {
  p.grow_list(0, length);
  for (Ref node = p.roots[0]; node != Ref::null; node = next_of(node)) {
    for (size_t i = 1; i < period && next_of(node) != Ref::null; i++) next_of(node) = next_of(next_of(node));
  }
  return list_length(p.roots[0]);
}

TEST(Immix, MediumObjectsOverflowAndLeaveShortHolesToSmallOnes) {
  SmallProgram p({"-XX:GCConfig=immix", "-Xms4m", "-Xmx4m", "-XX:-ImmixDefragment"});
  scatter_survivors(p, 10'000, 16);
  p.collect();
  EXPECT_GT(p.new_bytes(1000), p.roots[0]);
  EXPECT_LT(p.new_node(0), p.roots[0]);
}

TEST(Immix, KeepsItsHeadroomThroughLongChurn) {
  constexpr uint32_t kKept = 9000;
  SmallProgram p({"-XX:GCConfig=immix", "-Xms4m", "-Xmx4m"});
  TypeId table = p.host.heap.add_type({.name = "Table", .shape = Shape::ref_array, .element_shift = 2});
  p.roots[0] = p.thread.allocate_array(table, kKept, 2);
  std::mt19937 random(1);
  for (int i = 0; i < 100'000; i++) {
    Ref item = p.new_bytes(64 + random() % 400);
    ASSERT_NE(item, Ref::null);
    if (i % 4 == 0) p.thread.store(p.roots[0], elements_of<Ref>(p.roots[0])[random() % kKept], item);
  }
  // Under 60% is alive, but in every block.
  EXPECT_NE(p.new_bytes(500'000), Ref::null);
}

TEST(Immix, MovesLargeObjectsToClearARunForALargerOne) {
  SmallProgram p({"-XX:GCConfig=immix", "-Xms4m", "-Xmx4m", "-XX:+VerifyAfterGC"});
  for (Ref& root : p.roots) {
    p.new_bytes(450'000);
    root = p.new_bytes(40'000);
    elements_of<char>(root)[39'999] = 'z';
  }
  EXPECT_NE(p.new_bytes(1'000'000), Ref::null);
  for (Ref root : p.roots) EXPECT_EQ(elements_of<char>(root)[39'999], 'z');
  EXPECT_THAT(p.pauses().back(), has_note("longer run"));
}

TEST(Immix, DefragmentsToMakeRoomForALargeObject) {
  for (size_t period : {4, 50}) {
    for (bool defragments : {true, false}) {
      SmallProgram p({"-XX:GCConfig=immix", "-Xmx4m", "-XX:+VerifyAfterGC",
                      defragments ? "-XX:+ImmixDefragment" : "-XX:-ImmixDefragment"});
      size_t survivors = scatter_survivors(p, SIZE_MAX, period);
      EXPECT_EQ(p.new_bytes(2'000'000) != Ref::null, defragments) << period;
      EXPECT_EQ(::testing::Value(p.pauses().back(), has_note("Defragmented")), defragments);
      EXPECT_EQ(list_length(p.roots[0]), survivors);
    }
  }
}

}  // namespace
}  // namespace gc::testing
