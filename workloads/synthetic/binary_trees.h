#pragma once

#include "workloads/synthetic/program.h"

namespace workloads {

/// Builds, walks and drops trees of random depths, beside one tree that lasts: most objects die young.
template <class Memory>
class BinaryTrees {
  using Pointer = typename Memory::Pointer;
  using Root = typename Memory::Root;

 public:
  static constexpr std::string_view kName = "binary-trees";
  static constexpr std::array kParameters = {
      count_parameter("lasting_depth", 0, 29, "The depth of the tree that lasts."),
      count_parameter("max_depth", 0, 29, "The other trees' depths are uniform from 0 to this."),
      count_parameter("nodes", 0, kMaxSteps, "Trees are built until they have had this many nodes.")};

  BinaryTrees(Memory& memory, const Parameters& parameters, Random random)
      : memory_(memory), parameters_(parameters), random_(random) {}

  uint64_t run() {
    Checksum checksum;
    Root lasting(memory_, build(parameters_.at("lasting_depth"), random_.next()));
    const uint32_t depths = parameters_.at("max_depth") + 1;
    for (size_t nodes = 0, wanted = parameters_.at("nodes"); nodes < wanted;) {
      uint32_t depth = random_.below(depths);
      checksum.add(retire(build(depth, random_.next())));
      nodes += (size_t{2} << depth) - 1;
    }
    checksum.add(retire(lasting));
    return checksum.value();
  }

 private:
  enum Link : uint8_t { kLeft, kRight, kLinks };

  /// Children come before their parent, so no old node ever points at a young one.
  Pointer build(uint32_t depth, uint64_t value) {
    if (depth == 0) return new_node(value);
    Root left(memory_, build(depth - 1, 2 * value));
    Root right(memory_, build(depth - 1, 2 * value + 1));
    Pointer node = new_node(value);
    memory_.set_link(node, kLeft, left);
    memory_.set_link(node, kRight, right);
    return node;
  }

  Pointer new_node(uint64_t value) {
    Pointer node = memory_.template new_record<kLinks>();
    memory_.value(node) = value;
    return node;
  }

  /// Sums the tree, and frees it.
  uint64_t retire(Pointer tree) {
    uint64_t sum = memory_.value(tree);
    if (memory_.link(tree, kLeft) == Memory::kNull) {
      memory_.free(tree);
      return sum;
    }
    Root node(memory_, tree);
    memory_.poll();
    sum += retire(memory_.link(node, kLeft));
    sum += 3 * retire(memory_.link(node, kRight));
    memory_.free(node);
    return sum;
  }

  Memory& memory_;
  const Parameters& parameters_;
  Random random_;
};

}  // namespace workloads
