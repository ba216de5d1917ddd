// The total pause of whole programs that each load another part of a collector. The time shown is that total.

#include <map>

#include "benchmarks/program.h"

namespace gc::benchmarks {
namespace {

/// Trees that outlive a young collection or two, beside one that never dies.
void trees(Program& program) {
  program.build_tree(0, 19);
  for (int i = 0; i < 48; i++) {
    program.build_tree(1, 16 + i % 3);
    program.roots[1] = Ref::null;
  }
}

/// A hash table whose entries are also linked by their last use: old objects point at young ones, and old ones die.
class Cache {
 public:
  explicit Cache(Program& program) : program_(program) {
    program.roots[kTable] = program.new_array(kBuckets);
    program.roots[kRing] = program.new_entry();
    link(program.roots[kRing], program.roots[kRing]);
  }

  void use(uint32_t key) {
    program_.roots[kKey] = program_.new_box();
    field<uint32_t>(program_.roots[kKey], kHeaderBytes) = key;
    Ref entry = *find(key).slot;
    if (entry != Ref::null) {
      unlink(entry);
    } else {
      entry = insert(key);
    }
    link(Program::slot(program_.roots[kRing], kBefore), entry);
    link(entry, program_.roots[kRing]);
    if (size_ > 200'000) evict();
  }

 private:
  enum Root : uint8_t { kTable, kRing, kKey, kValue };
  enum Field : uint8_t { kItsKey, kItsValue, kNext, kBefore, kAfter };
  static constexpr size_t kBuckets = 1 << 19;

  struct Place {
    Ref holder;
    Ref* slot;
  };

  static uint32_t key_of(Ref entry) { return field<uint32_t>(Program::slot(entry, kItsKey), kHeaderBytes); }

  Place find(uint32_t key) const {
    Place place{program_.roots[kTable], elements_of<Ref>(program_.roots[kTable]) + key % kBuckets};
    while (*place.slot != Ref::null && key_of(*place.slot) != key)
      place = {*place.slot, &Program::slot(*place.slot, kNext)};
    return place;
  }

  Ref insert(uint32_t key) {
    program_.roots[kValue] = program_.new_bytes(32 + key % 192);
    Ref entry = program_.new_entry();
    program_.set(entry, kItsKey, program_.roots[kKey]);
    program_.set(entry, kItsValue, program_.roots[kValue]);
    Place place = find(key);
    program_.thread.store(place.holder, *place.slot, entry);
    size_++;
    return entry;
  }

  void evict() {
    Ref eldest = Program::slot(program_.roots[kRing], kAfter);
    unlink(eldest);
    program_.set(eldest, kBefore, Ref::null);
    program_.set(eldest, kAfter, Ref::null);
    Place place = find(key_of(eldest));
    program_.thread.store(place.holder, *place.slot, Program::slot(eldest, kNext));
    size_--;
  }

  void link(Ref before, Ref after) {
    program_.set(before, kAfter, after);
    program_.set(after, kBefore, before);
  }
  void unlink(Ref entry) { link(Program::slot(entry, kBefore), Program::slot(entry, kAfter)); }

  Program& program_;
  size_t size_ = 0;
};

void cache(Program& program) {
  Cache cache(program);
  for (int i = 0; i < 1'200'000; i++) cache.use(program.random() % 1'000'000);
}

/// A search tree that takes random keys and drops its least: pointers are rewritten all over the old generation.
void index(Program& program) {
  enum Field : uint8_t { kLeft, kRight, kParent, kKey, kValue };
  auto key_of = [](Ref entry) -> uint32_t& { return field<uint32_t>(Program::slot(entry, kKey), kHeaderBytes); };
  auto attach = [&](Ref parent, size_t side, Ref child) {
    program.set(parent, side, child);
    if (child != Ref::null) program.set(child, kParent, parent);
  };
  std::span<Ref> roots = program.roots;
  roots[0] = program.new_entry();
  for (int i = 0; i < 500'000; i++) {
    roots[1] = program.new_bytes(8 * (8 + i % 64));
    roots[2] = program.new_box();
    Ref entry = program.new_entry();
    program.set(entry, kValue, roots[1]);
    program.set(entry, kKey, roots[2]);
    key_of(entry) = static_cast<uint32_t>(program.random());
    Ref parent = roots[0];
    size_t side = kLeft;
    while (Program::slot(parent, side) != Ref::null) {
      parent = Program::slot(parent, side);
      side = key_of(entry) < key_of(parent) ? kLeft : kRight;
    }
    attach(parent, side, entry);
    if (i < 120'000) continue;
    Ref least = roots[0];
    while (Program::slot(least, kLeft) != Ref::null) least = Program::slot(least, kLeft);
    attach(Program::slot(least, kParent), kLeft, Program::slot(least, kRight));
    program.set(least, kRight, Ref::null);
    program.set(least, kParent, Ref::null);
  }
}

/// A random graph: tracing misses the cache at every edge.
void graph(Program& program) {
  constexpr size_t kNodes = 1 << 20;
  Ref& nodes = program.roots[0];
  nodes = program.new_array(kNodes);
  auto any_node = [&] { return elements_of<Ref>(nodes)[program.random() % kNodes]; };
  for (size_t i = 0; i < kNodes; i++) {
    Ref node = program.new_node();
    program.set_element(nodes, i, node);
  }
  for (int i = 0; i < 4'000'000; i++) {
    program.new_bytes(48);
    Ref node = program.new_node();
    size_t replaced = program.random() % kNodes;
    for (size_t side : {0, 1}) {
      program.set(elements_of<Ref>(nodes)[replaced], side, Ref::null);
      program.set(node, side, any_node());
    }
    program.set_element(nodes, replaced, node);
  }
}

/// A first-in, first-out chain: every object dies in middle age, and tracing has no width.
void queue(Program& program) {
  Ref& head = program.roots[0];
  Ref& tail = program.roots[1];
  head = tail = program.new_node();
  for (int i = 0; i < 14'000'000; i++) {
    Ref node = program.new_node();
    program.set(std::exchange(tail, node), 1, node);
    if (i > 1'200'000) program.set(std::exchange(head, Program::slot(head, 1)), 1, Ref::null);
  }
}

/// Buffers from bytes to megabytes, a quarter of which are held for a while.
void buffers(Program& program) {
  constexpr size_t kSlots = 1 << 14;
  Ref& held = program.roots[0];
  held = program.new_array(kSlots);
  size_t bytes = 0;
  for (size_t i = 0, first = 0, next = 0; i < 400'000; i++) {
    Ref buffer = program.new_bytes(program.random() % 4000 == 0 ? 2 << 20 : 16 << (program.random() % 11));
    if (program.random() % 4 != 0) continue;
    program.set_element(held, next++ % kSlots, buffer);
    for (bytes += length_of(buffer); bytes > 36 << 20; first++) {
      bytes -= length_of(elements_of<Ref>(held)[first % kSlots]);
      program.set_element(held, first % kSlots, Ref::null);
    }
  }
}

void total_pause(benchmark::State& state, const std::string& config, void (*shape)(Program&)) {
  for ([[maybe_unused]] auto iteration : state) {
    Program program(config, "128m");
    shape(program);
    double total_ms = 0;
    for (const PauseTotal& total : program.host.heap.pause_totals()) {
      state.counters[std::string(total.kind.name)] = static_cast<double>(total.count);
      state.counters[std::string(total.kind.name) + "_ms"] = total.total_ms;
      total_ms += total.total_ms;
    }
    state.SetIterationTime(total_ms / 1000);
  }
}

const bool kRegistered = [] {
  const std::map<std::string, void (*)(Program&)> shapes = {{"trees", trees}, {"cache", cache}, {"index", index},
                                                            {"graph", graph}, {"queue", queue}, {"buffers", buffers}};
  for (std::string config : {"generational", "parallel", "mark-compact", "mark-sweep", "copying"}) {
    for (const auto& [name, shape] : shapes) {
      once(benchmark::RegisterBenchmark(("pauses/" + config + "/" + name).c_str(), total_pause, config, shape));
    }
  }
  return true;
}();

}  // namespace
}  // namespace gc::benchmarks
