#include <algorithm>
#include <cstring>

#include "vm/interpreter/listing.h"
#include "vm/loader/class.h"

namespace vm {
namespace {

size_t size_of(const Node& node) {
  if (node.opcode.op == Op::label) return 0;
  return size_of(node.opcode) + (node.opcode.is_switch() ? (node.c + 1) * sizeof(SwitchEntry) : 0);
}

Opcode current_opcode(const Node& node) {
  if (node.is_linked) return node.opcode;
  if (node.opcode.op == Op::load_root) return {Op::link_root};
  return {Op::link, Type::none, node.opcode.is_call() ? node.opcode.form : Form::plain};
}

class Assembler {
 public:
  explicit Assembler(const Listing& listing) : listing_(listing), offsets_(listing.labels) {}

  Code* run() {
    size_t instruction_bytes = lay_out();
    std::vector<ExceptionHandler> handlers = listing_.handlers;
    for (ExceptionHandler& handler : handlers) handler.handler = offsets_[handler.handler];
    size_t bytes = sizeof(Code) + instruction_bytes + bytes_of(listing_.scopes) + bytes_of(sites_) +
                   bytes_of(landmarks_) + bytes_of(handlers) + bytes_of(listing_.maps) + argument_bytes_;
    Code* code = new (operator new(bytes)) Code;
    free_ = reinterpret_cast<char*>(code->entry()->plus(instruction_bytes));
    code->scopes = append(std::span(listing_.scopes)).data();
    code->sites = append(std::span(sites_));
    code->landmarks = append(std::span(landmarks_));
    code->handlers = append(std::span(handlers));
    code->maps = append(std::span(listing_.maps)).data();
    code->optimized = listing_.optimized;
    code->exception_register = listing_.exception_register;
    code->registers = listing_.registers;
    code->frame_bytes = listing_.registers * sizeof(Slot);
    encode_all(code->entry());
    return code;
  }

 private:
  template <class T>
  static size_t bytes_of(const std::vector<T>& items) {
    return items.size() * sizeof(T);
  }

  template <class T>
  std::span<const T> append(std::span<T> items) {
    auto* copy = reinterpret_cast<std::remove_const_t<T>*>(free_);
    std::ranges::uninitialized_copy(items, std::span(copy, items.size()));
    free_ += items.size_bytes();
    return {copy, items.size()};
  }

  std::span<const uint16_t> counted_arguments(const Node& call) const {
    return {&listing_.arguments[call.list], listing_.arguments[call.list] + size_t{1}};
  }

  size_t lay_out() {
    uint32_t offset = 0;
    sites_.reserve(listing_.sites.size());
    for (const Node& node : listing_.nodes) {
      if (node.opcode.op == Op::label) offsets_[node.target] = offset;
      if (node.site != Node::kNone) sites_.emplace_back(listing_.sites[node.site]).offset = offset;
      if (node.landmark != Node::kNone) landmarks_.push_back({node.landmark, offset});
      if (node.opcode.is_call() && node.opcode.form == Form::many_arguments) {
        argument_bytes_ += counted_arguments(node).size_bytes();
      }
      offset += size_of(node);
    }
    return offset;
  }

  /// Each instruction stays whole even where the one before executes it too, so it can still be jumped to.
  void encode_all(Instruction* entry) {
    Instruction* previous = nullptr;
    Opcode previous_opcode{};
    uint32_t offset = 0;
    for (const Node& node : listing_.nodes) {
      if (node.opcode.op == Op::label) continue;
      Opcode opcode = current_opcode(node);
      Instruction* instruction = entry->plus(offset);
      encode(node, instruction, offset);
      instruction->handler.store(handler_of(opcode), std::memory_order_relaxed);
      if (previous != nullptr) previous->handler.store(handler_of(previous_opcode, opcode), std::memory_order_relaxed);
      previous = instruction;
      previous_opcode = opcode;
      offset += size_of(node);
    }
  }

  void encode(const Node& node, Instruction* instruction, uint32_t offset) {
    auto distance = [&](Label label) { return static_cast<int32_t>(offsets_[label] - offset); };
    instruction->a = node.a;
    instruction->b = node.b;
    instruction->c = node.target == Node::kNone || node.opcode.is_switch() ? node.c : distance(node.target);
    if (node.opcode.is_call()) {
      encode_call(node, instruction->as<CallInstruction>());
    } else if (node.opcode.is_switch()) {
      auto* entries = reinterpret_cast<SwitchEntry*>(instruction + 1);
      *entries++ = {0, distance(node.target)};
      for (const SwitchCase& entry : std::span(listing_.cases).subspan(node.list, node.c)) {
        *entries++ = {entry.key, distance(entry.target)};
      }
    } else if (size_of(node) == sizeof(WideInstruction)) {
      instruction->as<WideInstruction>().w = node.w;
    }
  }

  void encode_call(const Node& node, CallInstruction& call) {
    call.method = reinterpret_cast<Method*>(node.w);
    bool is_exact = node.is_linked && node.opcode.op <= Op::call_special;
    Code* code = is_exact ? call.method->code.load(std::memory_order_acquire) : nullptr;
    call.code.store(code != nullptr ? code : &Code::unlinked, std::memory_order_relaxed);
    if (node.opcode.form == Form::many_arguments) {
      call.argument_list = append(counted_arguments(node)).data();
    } else {
      call.arguments = {};
      std::ranges::copy(counted_arguments(node).subspan(1), call.arguments.begin());
    }
  }

  const Listing& listing_;
  std::vector<uint32_t> offsets_;  ///< Of each label.
  std::vector<Site> sites_;
  std::vector<Landmark> landmarks_;
  size_t argument_bytes_ = 0;
  char* free_ = nullptr;
};

}  // namespace

Code* assemble(const Listing& listing) { return Assembler(listing).run(); }

}  // namespace vm
