#include "lab/teach/replay.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

#include "gc/heap/collector.h"
#include "gc/spaces/bump_space.h"
#include "workloads/process.h"

namespace {

using testing::HasSubstr;

/// A collector with only the four functions that each must have, and `kCollect` for its collection.
template <auto kCollect>
class Broken final : public gc::Collector {
 public:
  explicit Broken(gc::HeapContext& heap) : Collector(heap), space_(heap.range()) {}

  gc::Address allocate(gc::LocalAllocator& local, size_t bytes) override { return space_.allocate(local, bytes); }
  void collect(size_t /*wanted_bytes*/) override { kCollect(heap_, space_); }
  gc::Range allocation_around(gc::Ref object) const override { return space_.allocation_around(object); }
  std::vector<gc::Pool> pools() const override {
    return {{"Heap", {space_.used().size(), space_.capacity(), space_.capacity()}}};
  }

 private:
  gc::BumpSpace space_;
};

void do_nothing(gc::HeapContext& /*heap*/, gc::BumpSpace& /*space*/) {}
void crash(gc::HeapContext& /*heap*/, gc::BumpSpace& /*space*/) { std::raise(SIGFPE); }
void free_the_last(gc::HeapContext& /*heap*/, gc::BumpSpace& space) { space.set_top(space.top() - 1024); }

void spin(gc::HeapContext& /*heap*/, gc::BumpSpace& space) {
  while (space.top() != nullptr) continue;
}

void clear_a_slot(gc::HeapContext& /*heap*/, gc::BumpSpace& space) {
  gc::field<gc::Ref>(gc::ref_at(space.range().begin), gc::kHeaderBytes) = gc::Ref::null;
}

const gc::Registration<Broken<do_nothing>> kIdle({.name = "idle", .summary = ""});
const gc::Registration<Broken<crash>> kCrashing({.name = "crashing", .summary = ""});
const gc::Registration<Broken<spin>> kSpinning({.name = "spinning", .summary = ""});
const gc::Registration<Broken<free_the_last>> kFreeing({.name = "freeing", .summary = ""});
const gc::Registration<Broken<clear_a_slot>> kClearing({.name = "clearing", .summary = ""});

/// The fault that the page shows.
std::string replay(const std::string& collector) {
  std::filesystem::path page = testing::TempDir() + "replay-" + std::to_string(getpid()) + ".html";
  std::string fault =
      lab::teach::write_replay({"collector " + collector, "new 3", "new 7 in=3", "new 12 in=7", "collect"}, page);
  EXPECT_THAT(workloads::read_text(page), HasSubstr(fault.empty() ? "The pause ends" : fault));
  std::filesystem::remove(page);
  return fault;
}

TEST(Replay, ShowsACollectorThatKnowsNothingOfTheViewer) { EXPECT_EQ(replay("idle"), ""); }

TEST(Replay, SaysHowAFreedObjectWasReachable) {
  EXPECT_EQ(replay("freeing"), "12 was freed while a root reaches it through 3 → 7.");
}

TEST(Replay, NamesADamagedReference) { EXPECT_THAT(replay("clearing"), HasSubstr("3 lost its reference to 7")); }
TEST(Replay, EndsWithACrash) { EXPECT_THAT(replay("crashing"), HasSubstr("crashed")); }
TEST(Replay, EndsWithAnEndlessLoop) { EXPECT_THAT(replay("spinning"), HasSubstr("endless loop")); }

}  // namespace
