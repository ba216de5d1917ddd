// What the collectors on Immix's blocks do when much is free, but none of it in whole blocks.

#include <gmock/gmock.h>

#include <random>

#include "gc/object/slots.h"
#include "tests/gc/matchers.h"
#include "tests/gc/small_program.h"

namespace gc::testing {
namespace {

/// A table of byte arrays in 4 MB. Each array is filled with its index.
class ItemTable : public SmallProgram {
 public:
  ItemTable(const std::string& config, std::vector<std::string> flags, uint32_t length)
      : SmallProgram(with_heap(config, std::move(flags))) {
    TypeId table = host.heap.add_type({.name = "Table", .shape = Shape::ref_array, .element_shift = 2});
    roots[0] = thread.allocate_array(table, length, 2);
  }

  std::span<Ref> items() { return element_slots(roots[0]); }
  void drop(size_t index) { thread.store(roots[0], items()[index], Ref::null); }

  /// Returns false if there is no room.
  bool put(size_t index, uint32_t length) {
    Ref item = new_bytes(length);
    if (item == Ref::null) return false;
    std::ranges::fill(contents(item), static_cast<uint8_t>(index));
    thread.store(roots[0], items()[index], item);
    return true;
  }

  void expect_intact() {
    for (size_t index = 0; index < items().size(); index++) {
      if (items()[index] == Ref::null) continue;
      std::span<uint8_t> found = contents(items()[index]);
      ASSERT_EQ(std::ranges::count(found, static_cast<uint8_t>(index)), found.size()) << index;
    }
  }

 private:
  static std::span<uint8_t> contents(Ref item) { return {elements_of<uint8_t>(item), length_of(item)}; }

  static std::vector<std::string> with_heap(const std::string& config, std::vector<std::string> flags) {
    flags.insert(flags.end(), {"-XX:GCConfig=" + config, "-Xms4m", "-Xmx4m"});
    if (config == "lxr") flags.emplace_back("-XX:+GCIncremental");
    return flags;
  }
};

class WithNoFreeBlock : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Immixes, WithNoFreeBlock, ::testing::Values("immix", "sticky-immix", "gen-immix", "lxr"),
                         config_test_name);

TEST_P(WithNoFreeBlock, BlocksAreEmptiedIntoHolesForALargeObject) {
  for (const char* workers : {"-XX:ParallelGCThreads=1", "-XX:ParallelGCThreads=4"}) {
    ItemTable p(GetParam(), {workers, "-XX:ImmixHeadroomPercent=0", "-XX:+VerifyAfterGC"}, 20'000);
    std::mt19937 random(1);
    p.put(0, 8);
    p.roots[1] = p.items()[0];
    p.roots[2] = p.new_reference(Strength::weak, 1);
    size_t count = 1;
    while (p.put(count, random() % 600)) count++;
    for (size_t index = 1; index < count; index++) {
      if (index % 3 != 0) p.drop(index);
    }

    EXPECT_NE(p.new_bytes(1'000'000), Ref::null) << workers;
    EXPECT_THAT(p.pauses().back(), has_note("Defragmented"));
    EXPECT_EQ(referent_of(p.roots[2]), p.roots[1]);
    p.expect_intact();
  }
}

// Small survivors cut the free memory into holes that the program's larger objects do not fit.
TEST(GenImmix, FullCollectionsWinBackFreeBlocks) {
  constexpr uint32_t kKept = 8000;
  ItemTable p("gen-immix", {}, kKept);
  std::mt19937 random(1);
  for (int i = 0; i < 100'000; i++) {
    ASSERT_TRUE(p.put(random() % kKept, random() % 500));
    ASSERT_NE(p.new_bytes(i % 1000 == 0 ? 50'000 : 1500), Ref::null);
  }
  p.expect_intact();
  // With one trace in each, there are about 400.
  EXPECT_LT(std::ranges::count(p.pauses(), kFullPause, &Pause::kind), 150);
}

}  // namespace
}  // namespace gc::testing
