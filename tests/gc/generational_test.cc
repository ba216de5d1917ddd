// The generational collector's policies. Expected sizes are those of HotSpot's Serial collector.

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "gc/barriers/cards.h"
#include "gc/driver/heap_state.h"
#include "gc/generations/tenuring.h"
#include "tests/gc/matchers.h"
#include "tests/gc/small_program.h"

namespace gc::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr uint32_t kMegabyte = 1 << 20;

/// Eden of 8 MB, survivor spaces of 1 MB and an old generation of 10 MB, as in the textbooks' demonstrations.
class Textbook : public SmallProgram {
 public:
  explicit Textbook(const std::string& flag = "-XX:SurvivorRatio=8")
      : SmallProgram({"-Xms20m", "-Xmx20m", "-Xmn10m", "-XX:+VerifyBeforeGC", "-XX:+VerifyAfterGC", flag}) {}

  size_t used(PoolRole role) const { return host.heap.pools()[static_cast<size_t>(role)].usage.used; }

  std::vector<PauseKind> kinds() const {
    std::vector<PauseKind> kinds;
    for (const Pause& pause : pauses()) kinds.push_back(pause.kind);
    return kinds;
  }
};

TEST(Generational, SizesItsSpacesAsHotSpotDoes) {
  auto kilobytes = [](const std::vector<std::string>& flags) {
    std::vector<size_t> sizes;
    for (const Pool& pool : TestHost(flags).heap.pools()) sizes.push_back(pool.usage.committed >> 10);
    return sizes;
  };
  EXPECT_THAT(kilobytes({"-Xms128m", "-Xmx128m"}), ElementsAre(34'944, 4352, 87'424));
  EXPECT_THAT(kilobytes({"-Xms24m", "-Xmx24m"}), ElementsAre(6656, 768, 16'384));
  EXPECT_THAT(kilobytes({"-Xms32m", "-Xmx64m", "-Xmn16m"}), ElementsAre(13'184, 1600, 16'384));
  EXPECT_THAT(kilobytes({"-Xms24m", "-Xmx24m", "-XX:NewRatio=1", "-XX:SurvivorRatio=2"}),
              ElementsAre(6144, 3072, 12'288));
}

TEST(Generational, PromotesWhatTheSurvivorSpaceCannotHold) {
  Textbook p;
  for (size_t root : {0, 1, 2}) p.roots[root] = p.new_bytes(2 * kMegabyte);
  p.roots[3] = p.new_bytes(4 * kMegabyte);
  EXPECT_THAT(p.kinds(), ElementsAre(kYoungPause));
  EXPECT_EQ(p.used(PoolRole::old), 3 * array_bytes(2 * kMegabyte, 0));
  EXPECT_EQ(p.used(PoolRole::eden), array_bytes(4 * kMegabyte, 0));
  EXPECT_EQ(p.pauses()[0].surviving_bytes, p.used(PoolRole::old));
}

TEST(Generational, PretenuresLargeObjects) {
  Textbook p("-XX:PretenureSizeThreshold=3m");
  p.new_bytes(2 * kMegabyte);
  p.new_bytes(4 * kMegabyte);
  EXPECT_EQ(p.used(PoolRole::old), array_bytes(4 * kMegabyte, 0));
  EXPECT_THAT(p.kinds(), ElementsAre());
}

TEST(Generational, PromotesAtTheTenuringThreshold) {
  for (unsigned threshold : {0, 1, 15}) {
    Textbook p("-XX:MaxTenuringThreshold=" + std::to_string(threshold));
    p.roots[0] = p.new_node(1);
    for (unsigned age = 1; age <= threshold; age++) {
      p.fill_until_pause();
      ASSERT_EQ(header_of(p.roots[0]).age(), age);
      ASSERT_EQ(p.used(PoolRole::survivor), kNodeBytes);
    }
    p.fill_until_pause();
    EXPECT_EQ(p.used(PoolRole::old), kNodeBytes);
  }
}

TEST(Generational, LowersTheThresholdByTheRunningTotalOfAges) {
  Textbook p;
  for (size_t root : {0, 1, 2}) {
    p.roots[root] = p.new_bytes(200'000);
    p.fill_until_pause();
  }
  EXPECT_THAT(p.pauses()[1], has_note("Desired survivor size 524288 bytes, new threshold 15 (max threshold 15)"));
  EXPECT_THAT(p.pauses()[2], has_note("new threshold 3 "));
  EXPECT_THAT(p.pauses()[2], has_note("- age   3:     200016 bytes,     600048 total"));
  p.fill_until_pause();
  EXPECT_EQ(p.used(PoolRole::old), 200'016);
}

TEST(Generational, SkipsAYoungCollectionThatIsLikelyToFail) {
  Textbook p;
  for (size_t root : {0, 1, 2}) p.roots[root] = p.new_bytes(2 * kMegabyte);
  for (int i = 0; i < 3; i++) p.fill_until_pause();
  // The full collection sees that the burst is over.
  EXPECT_THAT(p.kinds(), ElementsAre(kYoungPause, kFullPause, kYoungPause));
  EXPECT_THAT(p.pauses()[1], has_note("No young collection"));
}

TEST(Generational, RecoversFromAFailedPromotion) {
  Textbook p;
  p.grow_list(0, 300'000);
  p.collect();
  p.roots[1] = p.new_node(5);
  p.roots[2] = p.new_reference(Strength::weak, 1);
  p.roots[3] = p.new_node(6);
  p.roots[3] = p.new_reference(Strength::weak, 3);
  p.grow_list(0, 300'000);
  p.fill_until_pause();
  EXPECT_THAT(p.kinds(), ElementsAre(kFullPause, kYoungPause, kFullPause));
  EXPECT_THAT(p.pauses()[1], has_note("Promotion failed"));
  EXPECT_EQ(list_length(p.roots[0]), 600'000);
  EXPECT_EQ(referent_of(p.roots[2]), p.roots[1]);
  EXPECT_THAT(p.host.queue, ElementsAre(p.roots[3]));

  p.roots[0] = Ref::null;
  p.fill_until_pause();
  p.fill_until_pause();
  EXPECT_EQ(p.kinds().back(), kYoungPause);
}

TEST(Generational, AYoungCollectionClearsNoReferenceInOrIntoTheOldGeneration) {
  Textbook p;
  p.roots[0] = p.new_node(1);
  p.roots[1] = p.new_reference(Strength::weak, 7);
  p.collect();
  p.roots[0] = p.new_reference(Strength::weak, 0);
  Ref young = p.new_node(2);
  p.thread.store(p.roots[1], referent_of(p.roots[1]), young);
  p.fill_until_pause();
  EXPECT_EQ(value_of(referent_of(p.roots[0])), 1);
  EXPECT_EQ(value_of(referent_of(p.roots[1])), 2);
}

TEST(Generational, OwnersAreStrongInYoungCollections) {
  Textbook p;
  p.host.weak_roots = {p.new_node(1)};
  p.host.heap.set_owner(p.host.heap.add_type({.name = "Unused", .instance_bytes = 8}), p.host.weak_roots[0]);
  p.fill_until_pause();
  EXPECT_NE(p.host.weak_roots[0], Ref::null);
  p.collect();
  EXPECT_EQ(p.host.weak_roots[0], Ref::null);
}

TEST(Generational, ScansACardPastADeadInstanceOfARemovedType) {
  Textbook p;
  TypeId brief = p.host.heap.add_type({.name = "Brief", .instance_bytes = 40});
  p.roots[0] = p.thread.allocate(brief, 40);
  p.roots[1] = p.new_node(1);
  p.collect();
  p.roots[0] = Ref::null;
  p.host.heap.remove_type(brief);
  p.host.heap.add_type({.name = "Other", .instance_bytes = 400});
  p.roots[0] = p.new_node(2);
  p.link(1, 0);
  p.roots[0] = Ref::null;
  p.fill_until_pause();
  EXPECT_EQ(value_of(next_of(p.roots[1])), 2);
}

TEST(Generational, OnlyAStoreOfAYoungObjectDirtiesACard) {
  Textbook p;
  p.roots[0] = p.new_node(1);
  p.collect();
  p.link(0, 0);
  p.link(0, 7);
  p.fill_until_pause();
  EXPECT_THAT(p.pauses().back(), has_note("0 dirty cards"));
  p.roots[1] = p.new_node(2);
  p.link(0, 1);
  p.fill_until_pause();
  EXPECT_THAT(p.pauses().back(), has_note("1 dirty cards"));
}

TEST(Generational, VerifierFindsAStoreWithoutABarrier) {
  Textbook p;
  p.roots[0] = p.new_node(1);
  p.collect();
  NoBarrier::store(p.thread, p.roots[0], Slot::over(next_of(p.roots[0])), p.new_node(2));
  EXPECT_THAT(p.host.heap.verify(p.thread), HasSubstr("is young, but the card of the old slot that holds it is clean"));
}

TEST(PaddedAverage, AddsThreeDeviationsToADecayingMean) {
  PaddedAverage average;
  average.sample(100);
  EXPECT_EQ(average.padded(), 100);
  average.sample(300);
  EXPECT_EQ(average.padded(), 200 + 3 * 50);
}

TEST(Cards, ListsExactlyTheDirtyOnesAndReadsOnlyTheirGroups) {
  constexpr size_t kFirst = (64 << 20) / kBlockBytes;
  constexpr size_t kCount = 40'000;
  Range heap{block_start(kFirst), block_start(kFirst + kCount)};
  SideTables tables;
  Cards cards(heap, tables, "cards");
  std::mt19937 random(1);
  for (size_t round = 0; round < 50; round++) {
    std::set<uint32_t> dirty;
    while (dirty.size() < round) dirty_card(cards.by_block(), *dirty.insert(kFirst + random() % kCount).first);
    std::vector<uint32_t> listed;
    cards.list_dirty(heap, listed);
    EXPECT_TRUE(std::ranges::equal(listed, dirty));
    EXPECT_LE(cards.dirty_groups(heap).size(), dirty.size());
    cards.clean_all(heap);
  }
}

TEST(LongArrays, KeepTheirElementsThroughEveryKindOfCollection) {
  constexpr uint32_t kLength = 50'000;
  for (const char* config : {"generational", "parallel", "cms", "g1"}) {
    SmallProgram p({std::string("-XX:GCConfig=") + config, "-Xms16m", "-Xmx16m", "-XX:+VerifyAfterGC"});
    TypeId array = p.host.heap.add_type({.name = "Object[]", .shape = Shape::ref_array});
    p.roots[0] = p.thread.allocate_array(array, kLength, 2);
    std::vector<size_t> expected(kLength);
    std::mt19937 random(1);
    for (size_t round = 1; round <= 20; round++) {
      // A stretch gets null and two new objects: one of them throughout, or each in turn.
      for (size_t root : {2, 3}) p.roots[root] = p.new_node(4 * round + root);
      size_t first = random() % kLength;
      size_t kinds = 1 + round % 3;
      for (size_t i = first, end = first + random() % (kLength - first); i < end; i++) {
        size_t root = 3 - i % kinds;
        p.thread.store(p.roots[0], element_slots(p.roots[0])[i], p.roots[root]);
        expected[i] = root == 1 ? 0 : 4 * round + root;
      }
      round % 5 == 0 ? p.collect() : p.host.heap.state().policy.collect_some(p.thread, "Test");
      auto value = [](Ref node) -> size_t { return node == Ref::null ? 0 : value_of(node); };
      ASSERT_TRUE(std::ranges::equal(element_slots(p.roots[0]), expected, {}, value)) << config << round;
    }
  }
}

TEST(Cards, ACopyIntoAnArrayDirtiesTheCardsThatSingleStoresWould) {
  SmallProgram p({"-XX:GCConfig=generational", "-Xmx8m", "-XX:+VerifyBeforeGC", "-XX:+VerifyAfterGC"});
  TypeId array = p.host.heap.add_type({.name = "Object[]", .shape = Shape::ref_array});
  p.roots[0] = p.thread.allocate_array(array, 1000, 2);
  p.collect();
  // Pairs of neighbours and long runs, at every offset from a card's edge.
  for (size_t first = 0; first < 128; first++) {
    Ref young = p.new_node(first);
    std::span<Ref> slots = element_slots(p.roots[0]);
    std::ranges::fill(slots, Ref::null);
    std::ranges::fill(slots.subspan(first, 2), young);
    std::ranges::fill(slots.subspan(500 + first, 200), young);
    p.thread.after_write(p.roots[0], slots);
    p.host.heap.state().policy.collect_some(p.thread, "Test");
    ASSERT_EQ(value_of(slots[first + 1]), first);
    ASSERT_EQ(std::ranges::count(slots, slots[first]), 202);
  }
}

}  // namespace
}  // namespace gc::testing
