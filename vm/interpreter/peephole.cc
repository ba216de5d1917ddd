#include "vm/interpreter/arithmetic.h"
#include "vm/interpreter/listing.h"

namespace vm {
namespace {

/// Bounds each walk along jumps, which may form a cycle.
constexpr int kMaxSteps = 12;

class Peephole {
 public:
  explicit Peephole(Listing& listing) : listing_(listing), nodes_(listing.nodes) {}

  void run() {
    label_fall_throughs();
    for (size_t index = 0; index < nodes_.size(); ++index) {
      if (nodes_[index].opcode.op == Op::constant) decide_branch(index);
    }
    for (Node& node : nodes_) thread_jump(node);
    drop_dead_code();
    drop_dead_code();
    drop_short_jumps();
  }

 private:
  static bool tests_int(const Node& node) {
    return node.consumes && node.opcode.is_branch() && node.opcode.type == Type::i32 &&
           node.opcode.form == Form::immediate;
  }

  /// Gives both outcomes of a test a label that a decided branch can jump to.
  void label_fall_throughs() {
    std::vector<Node> labelled;
    labelled.reserve(nodes_.size() + nodes_.size() / 4);
    for (const Node& node : nodes_) {
      labelled.push_back(node);
      if (tests_int(node)) labelled.push_back({.opcode = {Op::label}, .target = listing_.labels++});
    }
    nodes_ = std::move(labelled);
    places_.resize(listing_.labels);
    for (size_t index = 0; index < nodes_.size(); ++index) {
      if (nodes_[index].opcode.op == Op::label) places_[nodes_[index].target] = index;
    }
  }

  size_t skip_labels(size_t index) const {
    while (nodes_[index].opcode.op == Op::label) ++index;
    return index;
  }

  /// An inlined predicate returns a constant, which its caller at once tests: jump straight to the outcome.
  void decide_branch(size_t start) {
    uint16_t holder = nodes_[start].a;
    size_t index = start + 1;
    for (int step = 0; step < kMaxSteps; ++step) {
      index = skip_labels(index);
      const Node& node = nodes_[index];
      if (node.opcode.op == Op::jump) {
        index = places_[node.target];
      } else if (node.opcode.op == Op::move && node.consumes && node.b == holder) {
        holder = node.a;
        ++index;
      } else {
        if (!tests_int(node) || node.a != holder) return;
        bool taken = holds<int32_t>(node.opcode.op, nodes_[start].c, static_cast<int16_t>(node.b));
        nodes_[start] = {.opcode = {Op::jump}, .target = taken ? node.target : nodes_[index + 1].target};
        return;
      }
    }
  }

  void thread_jump(Node& node) {
    if (node.target == Node::kNone || node.opcode.op == Op::label) return;
    for (int step = 0; step < kMaxSteps; ++step) {
      const Node& reached = nodes_[skip_labels(places_[node.target])];
      if (reached.opcode.op == Op::return_value && node.opcode.op == Op::jump) node = reached;
      if (reached.opcode.op != Op::jump) return;
      node.target = reached.target;
    }
  }

  void drop_dead_code() {
    std::vector<bool> used(listing_.labels);
    for (const Node& node : nodes_) {
      if (node.target != Node::kNone && node.opcode.op != Op::label) used[node.target] = true;
    }
    for (const SwitchCase& entry : listing_.cases) used[entry.target] = true;
    for (const ExceptionHandler& handler : listing_.handlers) used[handler.handler] = true;
    bool reachable = true;
    size_t kept = 0;
    for (const Node& node : nodes_) {
      bool is_label = node.opcode.op == Op::label;
      if (is_label ? !used[node.target] : !reachable) continue;
      reachable = node.falls_through();
      nodes_[kept++] = node;
    }
    nodes_.resize(kept);
  }

  bool leads_to(size_t index, Label label) const {
    for (; index < nodes_.size() && nodes_[index].opcode.op == Op::label; ++index) {
      if (nodes_[index].target == label) return true;
    }
    return false;
  }

  /// Drops a jump to the next instruction, and turns a branch around a jump into the opposite branch.
  void drop_short_jumps() {
    size_t kept = 0;
    for (size_t index = 0; index < nodes_.size(); ++index) {
      Node node = nodes_[index];
      if (node.opcode.op == Op::jump && leads_to(index + 1, node.target)) continue;
      if (node.opcode.is_branch() && nodes_[index + 1].opcode.op == Op::jump && leads_to(index + 2, node.target)) {
        node.opcode.op = negated(node.opcode.op);
        node.target = nodes_[++index].target;
      }
      nodes_[kept++] = node;
    }
    nodes_.resize(kept);
  }

  Listing& listing_;
  std::vector<Node>& nodes_;
  std::vector<size_t> places_;  ///< Of each label.
};

}  // namespace

void simplify_jumps(Listing& listing) { Peephole(listing).run(); }

}  // namespace vm
