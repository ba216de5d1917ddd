// Each part of a collector by itself: allocation, barriers, marking, copying, sweeping and compaction.

#include "benchmarks/program.h"

namespace gc::benchmarks {
namespace {

constexpr int kDepth = 20;
constexpr size_t kNodes = (size_t{2} << kDepth) - 1;

/// Objects that die at once. The time includes the collections, and for mark-sweep the sweeping.
void allocate(benchmark::State& state, const std::string& config) {
  Program program(config, "64m");
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(program.new_node());
}
BENCHMARK_CAPTURE(allocate, buffer, "generational");
BENCHMARK_CAPTURE(allocate, free_list, "mark-sweep");

/// Stores a young object into an old array.
template <class Barrier>
void store(benchmark::State& state) {
  constexpr size_t kLength = 1 << 12;
  Program program("generational", "64m");
  program.roots[0] = program.new_array(kLength);
  program.host.heap.collect(program.thread, "Benchmark");
  Ref young = program.new_node();
  Ref array = program.roots[0];
  size_t index = 0;
  for ([[maybe_unused]] auto iteration : state) {
    Barrier::store(program.thread, array, elements_of<Slot>(array)[index++ % kLength], young);
  }
}
BENCHMARK_TEMPLATE(store, NoBarrier);
BENCHMARK_TEMPLATE(store, InlineBarrier<BarrierKind::card>);
BENCHMARK_TEMPLATE(store, InlineBarrier<BarrierKind::combined>);

void safe_region(benchmark::State& state) {
  Program program("generational", "64m");
  for ([[maybe_unused]] auto iteration : state) SafeRegion region(program.thread);
}
BENCHMARK(safe_region);

// Each of these leaves kNodes live nodes in the first root, after one dead one so that all have to move.

void tree(Program& program) {
  program.new_node();
  program.build_tree(0, kDepth);
}

void list(Program& program) {
  program.new_node();
  program.roots[0] = program.roots[1] = program.new_node();
  for (size_t i = 1; i < kNodes; i++) {
    Ref node = program.new_node();
    program.set(std::exchange(program.roots[1], node), 1, node);
  }
  program.roots[1] = Ref::null;
}

/// A tree whose nodes lie in random order, with garbage between them.
void scattered(Program& program) {
  std::vector<Ref> nodes(kNodes);
  for (Ref& node : nodes) {
    if (program.random() % 2 == 0) program.new_node();
    node = program.new_node();
  }
  std::ranges::shuffle(nodes, program.random);
  for (size_t i = 1; i < kNodes; i++) program.set(nodes[(i - 1) / 2], i % 2, nodes[i]);
  program.roots[0] = nodes[0];
}

/// Times one whole-heap collection. The counters are its phases, in nanoseconds for each live object.
void collect(benchmark::State& state, const std::string& config, void (*build)(Program&)) {
  for ([[maybe_unused]] auto iteration : state) {
    Program program(config, "256m");
    // The first round takes the page faults. Two collections a round bring the same semispace up again.
    for (int round = 0; round < 2; round++) {
      program.roots[0] = Ref::null;
      program.host.heap.collect(program.thread, "Benchmark");
      build(program);
      program.host.heap.collect(program.thread, "Benchmark");
    }
    const Pause& pause = program.recorder->pauses.back();
    state.SetIterationTime(pause.duration_ms / 1000);
    for (const Phase& phase : pause.phases) state.counters[std::string(phase.name)] = phase.duration_ms * 1e6 / kNodes;
  }
}

/// Allocates the dead half of a heap in which every other node is alive. The time is for one cell.
void sweep(benchmark::State& state) {
  Program program("mark-sweep", "128m");
  for (size_t i = 0; i < kNodes; i++) {
    program.new_node();
    Ref node = program.new_node();
    program.set(node, 0, std::exchange(program.roots[0], node));
  }
  while (state.KeepRunningBatch(kNodes)) {
    state.PauseTiming();
    program.host.heap.collect(program.thread, "Benchmark");
    state.ResumeTiming();
    for (size_t i = 0; i < kNodes; i++) benchmark::DoNotOptimize(program.new_node());
  }
}
BENCHMARK(sweep);

/// Times the young pauses of a program in which nothing survives.
void time_young_pauses(benchmark::State& state, Program& program) {
  std::vector<Pause>& pauses = program.recorder->pauses;
  for ([[maybe_unused]] auto iteration : state) {
    for (pauses.clear(); pauses.empty() || pauses.back().kind != kYoungPause;) program.new_bytes(4000);
    state.SetIterationTime(pauses.back().duration_ms / 1000);
  }
}

/// The least that a young pause costs a real program: a small heap, and many roots of old objects.
void idle_pause(benchmark::State& state) {
  Program program("generational", "32m");
  for (int i = 0; i < 20'000; i++) program.host.shared_roots.push_back(program.new_node());
  program.host.weak_roots = program.host.shared_roots;
  program.host.heap.collect(program.thread, "Benchmark");
  time_young_pauses(state, program);
}
BENCHMARK(idle_pause)->UseManualTime()->Iterations(200)->Unit(benchmark::kMicrosecond);

/// A young pause should follow its survivors, and not the size of the old generation.
void idle_pause_with_1g_old(benchmark::State& state) {
  Program program("generational", "2g");
  for (int i = 0; i < 1024; i++) program.host.shared_roots.push_back(program.new_array(1 << 18));
  program.host.heap.collect(program.thread, "Benchmark");
  time_young_pauses(state, program);
}
BENCHMARK(idle_pause_with_1g_old)->UseManualTime()->Iterations(10)->Unit(benchmark::kMicrosecond);

const bool kRegistered = [] {
  for (auto [part, config] : {std::pair("mark", "mark-sweep"), {"copy", "copying"}, {"compact", "mark-compact"}}) {
    for (auto [name, build] : {std::pair("tree", &tree), {"list", &list}, {"scattered", &scattered}}) {
      once(benchmark::RegisterBenchmark((std::string(part) + "/" + name).c_str(), collect, config, build));
    }
  }
  return true;
}();

}  // namespace
}  // namespace gc::benchmarks
