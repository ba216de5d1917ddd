// What is particular to sticky-immix and gen-immix, and what all the Immixes do with several threads.

#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

#include "gc/barriers/log_table.h"
#include "gc/object/slots.h"
#include "gc/spaces/immix_space.h"
#include "tests/gc/small_program.h"

namespace gc::testing {
namespace {

constexpr size_t kLine = BlockSpace::kLineBytes;

Ref new_table(SmallProgram& p, uint32_t length) {
  TypeId table = p.host.heap.add_type({.name = "Table", .shape = Shape::ref_array, .element_shift = 2});
  return p.thread.allocate_array(table, length, 2);
}

TEST(MarkedLines, AgreeWithALookAtEachWord) {
  std::mt19937 random(1);
  for (size_t round = 0; round < 400; round++) {
    auto* begin = reinterpret_cast<Address>(kHeapFloor);
    Range block{begin, begin + (kPageBytes << round % 4)};
    MarkTable marks(block);
    std::vector<bool> used(block.size() / kLine);
    size_t live_bytes = 0;
    for (size_t offset = 0; offset < block.size(); offset += kWordBytes) {
      if (random() % (round + 1) != 0) continue;
      MarkBits(marks).mark(ref_at(begin + offset));
      used[offset / kLine] = true;
      live_bytes += kWordBytes;
    }
    BlockUse use = marked_lines(marks, block);
    size_t holes = 0;
    for (size_t line = 0; line < used.size(); line++) {
      ASSERT_EQ(use.lines.is_set(line), used[line]);
      if (!used[line] && (line == 0 || used[line - 1])) holes++;
    }
    EXPECT_EQ(use.live_bytes, live_bytes);
    EXPECT_EQ(use.lines.count_holes(used.size()), holes);
  }
}

TEST(LogBits, ARangeIsUnloggedIfOneOfItsSlotsIs) {
  auto* begin = reinterpret_cast<Address>(kHeapFloor);
  SideTables tables;
  LogTable table({begin, begin + kPageBytes}, tables);
  std::span<const Ref> slots(reinterpret_cast<Ref*>(begin), 200);
  for (size_t watched : {0, 1, 63, 64, 100, 127, 128, 199}) {
    table.watch(&slots[watched]);
    for (size_t first = 0; first < slots.size(); first++) {
      for (size_t end = first + 1; end <= slots.size(); end++) {
        ASSERT_EQ(table.bits().is_any_unlogged(slots.subspan(first, end - first)), first <= watched && watched < end);
      }
    }
    table.unwatch(&slots[watched]);
  }
}

class GenerationalImmix : public ::testing::TestWithParam<std::string> {
 protected:
  SmallProgram p{{"-XX:GCConfig=" + GetParam(), "-Xms8m", "-Xmx8m", "-XX:+VerifyBeforeGC", "-XX:+VerifyAfterGC"}};
};
INSTANTIATE_TEST_SUITE_P(Both, GenerationalImmix, ::testing::Values("sticky-immix", "gen-immix"), config_test_name);

TEST_P(GenerationalImmix, AYoungCollectionTracesNoOldObjectAndOnlyGenImmixMovesTheSurvivors) {
  p.grow_list(0, 1000);
  p.collect();
  Ref old = p.roots[0];
  Ref young = p.roots[1] = p.new_node(7);
  p.link(1, 0);
  p.fill_until_pause();
  EXPECT_EQ(p.pauses().back().kind, kYoungPause);
  EXPECT_EQ(p.pauses().back().work.objects, 1);
  EXPECT_EQ(p.pauses().back().surviving_bytes, kNodeBytes);
  EXPECT_EQ(p.roots[0], old);
  EXPECT_EQ(p.roots[1] != young, GetParam() == "gen-immix");
}

TEST_P(GenerationalImmix, RemembersAWrittenSlotOnceInEachInterval) {
  p.roots[0] = p.new_node(0);
  p.collect();
  for (size_t round = 1; round <= 3; round++) {
    for (int writes = 0; writes < 5; writes++) {
      p.roots[1] = p.new_node(round);
      p.link(0, 1);
    }
    p.roots[1] = Ref::null;
    p.fill_until_pause();
    EXPECT_EQ(p.pauses().back().work.slots, 1);
    EXPECT_EQ(value_of(next_of(p.roots[0])), round);
  }
  p.fill_until_pause();
  EXPECT_EQ(p.pauses().back().work.slots, 0);
}

TEST_P(GenerationalImmix, AYoungCollectionClearsOnlyReferencesToYoungObjects) {
  p.roots[0] = p.new_node(0);
  p.collect();
  p.roots[1] = p.new_node(1);
  p.roots[2] = p.new_reference(Strength::weak, 0);
  p.roots[3] = p.new_reference(Strength::weak, 1);
  p.host.weak_roots = {p.roots[0], p.roots[1]};
  Ref old = std::exchange(p.roots[0], Ref::null);
  p.roots[1] = Ref::null;
  p.fill_until_pause();
  EXPECT_EQ(referent_of(p.roots[2]), old);
  EXPECT_EQ(referent_of(p.roots[3]), Ref::null);
  EXPECT_THAT(p.host.weak_roots, ::testing::ElementsAre(old, Ref::null));
}

TEST_P(GenerationalImmix, LogsNoWordBesideAShortArray) {
  p.roots[0] = p.new_node(SIZE_MAX);
  p.roots[1] = new_table(p, 3);
  p.roots[2] = p.new_node(SIZE_MAX);
  p.collect();
  Ref young = p.new_node(5);
  p.thread.store(p.roots[1], element_slots(p.roots[1])[1], young);
  p.fill_until_pause();
  EXPECT_EQ(p.pauses().back().work.slots, 3);
  EXPECT_EQ(value_of(element_slots(p.roots[1])[1]), 5);
}

TEST_P(GenerationalImmix, TheVerifierFindsAStoreWithNoBarrier) {
  p.roots[0] = p.new_node(0);
  p.collect();
  Ref young = p.new_node(1);
  next_of(p.roots[0]) = young;
  EXPECT_THAT([&] { p.collect(); }, ::testing::ThrowsMessage<std::logic_error>(::testing::HasSubstr("not remembered")));
}

TEST_P(GenerationalImmix, OldGarbageBringsAFullCollectionBeforeTheHeapIsFull) {
  while (p.pauses().empty() || p.pauses().back().kind == kYoungPause) {
    p.roots[0] = Ref::null;
    p.grow_list(0, 20'000);
    if (p.pauses().empty() || p.pauses().back().kind == kYoungPause) p.fill_until_pause();
  }
  EXPECT_GT(p.pauses().size(), 4);
  EXPECT_THAT(p.pauses().back().notes.front().text, ::testing::StartsWith("No young collection"));
  EXPECT_LE(total_usage(p.pauses().back().after).used, 20'000 * kNodeBytes);
}

TEST_P(GenerationalImmix, KeepsAPinnedYoungObjectWhereItIs) {
  Ref place = p.roots[0] = p.new_node(3);
  ASSERT_TRUE(p.thread.pin(place));
  p.fill_until_pause();
  EXPECT_EQ(p.roots[0], place);
  p.thread.unpin(place);
}

TEST_P(GenerationalImmix, HoldsAsMuchAsImmix) {
  SmallProgram plain({"-XX:GCConfig=immix", "-Xms8m", "-Xmx8m"});
  EXPECT_GE(p.grow_list(0, SIZE_MAX), plain.grow_list(0, SIZE_MAX) / 100 * 99);
}

TEST(GenImmix, PromotesIntoHolesAndKeepsTheNurseryWithinItsBound) {
  SmallProgram p({"-XX:GCConfig=gen-immix", "-Xms8m", "-Xmx8m", "-Xmn256k", "-XX:-ImmixDefragment"});
  for (size_t root : {0, 1, 2}) {
    p.roots[root] = p.new_bytes(kLine - kArrayDataOffset);
    p.fill_until_pause();
  }
  EXPECT_NEAR(total_usage(p.pauses().front().before).used, 256 << 10, 4 << 10);
  Ref hole = std::exchange(p.roots[1], Ref::null);
  p.collect();
  p.roots[1] = p.new_node(1);
  EXPECT_NE(p.roots[1], hole);
  p.fill_until_pause();
  EXPECT_EQ(p.roots[1], hole);
}

TEST(GenImmix, SurvivorsThatFindNoRoomStay) {
  SmallProgram p({"-XX:GCConfig=gen-immix", "-Xms8m", "-Xmx8m", "-Xmn7m", "-XX:+VerifyAfterGC"});
  Ref first = p.roots[0] = p.new_node(0);
  p.grow_list(0, 200'000);
  p.fill_until_pause();
  ASSERT_EQ(p.pauses().size(), 1);
  EXPECT_EQ(list_length(p.roots[0]), 200'001);
  Ref last = p.roots[0];
  while (next_of(last) != Ref::null) last = next_of(last);
  EXPECT_EQ(last, first);
}

class OnSeveralWorkers : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Markers, OnSeveralWorkers,
                         ::testing::Values("mark-sweep", "immix", "sticky-immix", "gen-immix"), config_test_name);

// Each node is in the table many times over, so workers race for it.
TEST_P(OnSeveralWorkers, SharedObjectsKeepOneIdentity) {
  constexpr uint32_t kSlots = 60'000;
  std::vector<std::string> flags = {"-XX:GCConfig=" + GetParam(), "-Xms4m", "-Xmx4m", "-XX:ParallelGCThreads=4"};
  if (GetParam() != "mark-sweep") flags.emplace_back("-XX:ImmixWastePercent=0");
  SmallProgram p(flags);
  p.roots[0] = new_table(p, kSlots);
  std::vector<size_t> expected(kSlots, SIZE_MAX);
  std::mt19937 random(1);
  for (size_t value = 0; value < 100'000; value++) {
    p.new_bytes(random() % 400);
    Ref node = p.new_node(value);
    for (int copies = 0; copies < 4; copies++) {
      size_t slot = random() % kSlots;
      p.thread.store(p.roots[0], element_slots(p.roots[0])[slot], node);
      expected[slot] = value;
    }
    if (value % 30'000 == 0) p.collect();
  }
  p.collect();
  std::map<size_t, Ref> places;
  for (size_t slot = 0; slot < kSlots; slot++) {
    if (expected[slot] == SIZE_MAX) continue;
    Ref node = element_slots(p.roots[0])[slot];
    ASSERT_EQ(value_of(node), expected[slot]);
    ASSERT_EQ(places.try_emplace(expected[slot], node).first->second, node);
  }
  // If the workers' blocks used up the headroom, nothing could be evacuated again, and the heap would thrash.
  EXPECT_LT(p.pauses().size(), 1000);
}

TEST(ThreadLocalBlocks, BusyThreadsShareNoBlockAndIdleOnesTakeNone) {
  constexpr size_t kBlock = 32 << 10;
  SmallProgram p({"-XX:GCConfig=immix", "-Xms8m", "-Xmx8m", "-XX:-ImmixDefragment"});
  // Every other line stays in use.
  p.roots[0] = new_table(p, 8000);
  for (uint32_t i = 0; i < 16'000; i++) {
    Ref line = p.new_bytes(kLine - kArrayDataOffset);
    if (i % 2 == 0) p.thread.store(p.roots[0], element_slots(p.roots[0])[i / 2], line);
  }
  p.collect();

  Thread other(p.host, 0);
  std::array<std::set<size_t>, 2> blocks;
  for (size_t bytes = 0; bytes < 10 * kBlock; bytes += kNodeBytes) {
    std::array nodes = {p.new_node(0), other.allocate(p.node, kNodeBytes)};
    for (size_t i = 0; i < 2 && bytes > 2 * kBlock; i++) {
      blocks[i].insert(reinterpret_cast<uintptr_t>(address_of(nodes[i])) / kBlock);
    }
  }
  EXPECT_GT(blocks[0].size(), 10);
  for (size_t block : blocks[0]) EXPECT_FALSE(blocks[1].contains(block));

  size_t used = total_usage(p.host.heap.pools()).used;
  for (int i = 0; i < 100; i++) Thread(p.host, 0).allocate(p.node, kNodeBytes);
  EXPECT_LT(total_usage(p.host.heap.pools()).used - used, 100 * kBlock / 8);
}

}  // namespace
}  // namespace gc::testing
