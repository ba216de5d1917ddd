#pragma once

#include <benchmark/benchmark.h>

#include <random>
#include <utility>

#include "tests/gc/test_host.h"

namespace gc::benchmarks {

/// One thread on a heap of its own, with a few types to build data of.
class Program {
 public:
  static constexpr size_t kNodeBytes = 24;
  static constexpr size_t kEntryBytes = 40;
  static constexpr size_t kBoxBytes = 16;

  Program(const std::string& config, const std::string& heap_size)
      : host({"-XX:GCConfig=" + config, "-Xms" + heap_size, "-Xmx" + heap_size}) {
    host.heap.add_listener(recorder);
  }

  /// The `index`th reference of a node or an entry.
  static Ref& slot(Ref object, size_t index) { return field<Ref>(object, kHeaderBytes + index * sizeof(Ref)); }
  void set(Ref object, size_t index, Ref value) { thread.store(object, slot(object, index), value); }
  void set_element(Ref array, size_t index, Ref value) { thread.store(array, elements_of<Ref>(array)[index], value); }

  Ref new_node() { return checked(thread.allocate(node, kNodeBytes)); }
  Ref new_entry() { return checked(thread.allocate(entry, kEntryBytes)); }
  Ref new_box() { return checked(thread.allocate(box, kBoxBytes)); }
  Ref new_bytes(size_t length) { return checked(thread.allocate_array(bytes, length, 0)); }
  Ref new_array(size_t length) { return checked(thread.allocate_array(array, length, 2)); }

  /// Leaves a full binary tree in `root`, and uses the roots after it.
  void build_tree(size_t root, int depth) {
    if (depth > 0) {
      build_tree(root + 1, depth - 1);
      build_tree(root + 2, depth - 1);
    }
    roots[root] = new_node();
    if (depth == 0) return;
    for (size_t side : {0, 1}) set(roots[root], side, std::exchange(roots[root + 1 + side], Ref::null));
  }

  testing::TestHost host;
  testing::Thread thread{host, 64};
  std::span<Ref> roots = thread.roots;
  std::shared_ptr<testing::PauseRecorder> recorder = std::make_shared<testing::PauseRecorder>();
  std::mt19937_64 random{7};

  TypeId node = host.heap.add_type({.name = "Node", .instance_bytes = kNodeBytes, .ref_offsets = {8, 12}});
  TypeId entry =
      host.heap.add_type({.name = "Entry", .instance_bytes = kEntryBytes, .ref_offsets = {8, 12, 16, 20, 24}});
  TypeId box = host.heap.add_type({.name = "Box", .instance_bytes = kBoxBytes});
  TypeId bytes = host.heap.add_type({.name = "byte[]", .shape = Shape::value_array});
  TypeId array = host.heap.add_type({.name = "Object[]", .shape = Shape::ref_array, .element_shift = 2});

 private:
  static Ref checked(Ref object) { return object != Ref::null ? object : throw std::bad_alloc(); }
};

/// For a benchmark that runs long and reports its own time.
inline void once(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()->Iterations(1)->Unit(benchmark::kMillisecond);
}

}  // namespace gc::benchmarks
