// A collector that crashes in its first collection. The option "fault" chooses how.

#include <unistd.h>

#include <cstdio>

#include "gc/heap/collector.h"
#include "gc/spaces/bump_space.h"
#include "gc/threads/workers.h"

namespace gc {
namespace {

constexpr auto kFaults = std::to_array<std::string_view>(
    {"null", "abort", "division", "trap", "recursion", "worker", "worker-recursion", "damage", "held-lock", "second"});
constexpr Option kFault{
    .name = "fault", .type = OptionType::choice, .help = "", .alias = "GCFault", .choices = kFaults};

// The compiler must not know these values.
int* volatile nowhere = nullptr;
volatile int zero = 0;

int recurse(const volatile int* above) {
  volatile int here = *above + 1;
  return here == 0 ? 0 : recurse(&here) + here;
}

class Faulty final : public Collector {
 public:
  explicit Faulty(HeapContext& heap) : Collector(heap), space_(heap.range()), workers_(heap, 2) {}

  Address allocate(LocalAllocator& local, size_t bytes) override { return space_.allocate(local, bytes); }

  void collect(size_t /*wanted_bytes*/) override {
    if (fault_ == "second" && collections_++ == 0) return;
    heap_.journal.phase("Mark", [] {});
    heap_.journal.phase("Sweep", [&] { fault_.starts_with("worker") ? crash_on_worker() : crash(); });
  }

  std::vector<Pool> pools() const override {
    return {{"Heap", {space_.used().size(), space_.capacity(), space_.capacity()}}};
  }

  Range allocation_around(Ref object) const override { return space_.allocation_around(object); }

 private:
  void crash() {
    if (fault_ == "abort") std::abort();
    if (fault_ == "division") zero = getpid() / zero;
    if (fault_ == "trap") __builtin_trap();
    if (fault_.ends_with("recursion")) zero = recurse(&zero);
    if (fault_ == "damage") heap_.journal.pause().kind.name = {reinterpret_cast<const char*>(8), 4};
    if (fault_ == "held-lock") std::thread(flockfile, stdout).join();
    *nowhere = 1;
  }

  void crash_on_worker() {
    workers_.run([&](size_t worker) {
      if (worker != 0) return crash();
      workers_.call_helpers(1);
      ::pause();
    });
  }

  BumpSpace space_;
  Workers workers_;
  std::string_view fault_ = kFaults[heap_.settings.integer(kFault)];
  int collections_ = 0;
};

const Registration<Faulty> kFaulty({.name = "faulty", .summary = "", .options = {kFault}});

}  // namespace
}  // namespace gc
