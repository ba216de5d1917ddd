#include "vm/classfile/null_message.h"

#include <fmt/core.h>

#include <array>
#include <bitset>
#include <limits>
#include <utility>

#include "vm/classfile/descriptor.h"
#include "vm/classfile/stack_effect.h"

namespace vm {
namespace {

using enum Bytecode;

constexpr uint32_t kManySources = std::numeric_limits<uint32_t>::max();

/// What is known before an instruction.
struct Flow {
  std::vector<uint32_t> sources;  ///< For each slot of the operand stack, the bci of the instruction that pushed it.
  std::bitset<64> written;        ///< The locals that may have been stored to. All later ones count as written.
};

/// Follows the operand stack through a method as far as one instruction. Like HotSpot's analysis, whose words depend on
/// it, this stops on first getting there rather than at a fixed point.
class FlowAnalysis {
 public:
  FlowAnalysis(const MethodBody& body, uint32_t goal) : body_(body), flows_(body.bytecode.size() + 1) {
    flows_[0].emplace();
    for (const ExceptionHandler& entry : body.handlers) {
      if (!flows_[entry.handler]) flows_[entry.handler] = Flow{{kManySources}, {}};
    }
    while (std::exchange(reached_more_, false)) {
      for (uint32_t bci = 0; bci < body.bytecode.size();) {
        bci = step(bci);
        if ((bci == goal && flows_[goal]) || slots_ > kMaxSlots) return;
      }
    }
  }

  const std::optional<Flow>& before(uint32_t bci) const { return flows_[bci]; }

 private:
  /// Past this, the message goes without its cause.
  static constexpr size_t kMaxSlots = 1'000'000;

  uint32_t step(uint32_t bci) {
    Decoded instruction = decode(body_.bytecode, bci);
    std::optional<Flow> flow = flows_[bci];
    // An old class may have handlers that nothing reaches, and so nothing has verified.
    if (!flow || std::ssize(flow->sources) < stack_effect(*body_.file, instruction).popped) return instruction.next;
    if (is_shuffle(instruction.code)) {
      apply(shuffle_of(instruction.code), flow->sources);
    } else if (instruction.code != checkcast) {
      StackEffect effect = stack_effect(*body_.file, instruction);
      flow->sources.resize(flow->sources.size() - effect.popped);
      flow->sources.insert(flow->sources.end(), effect.pushed, bci);
    }
    auto local = static_cast<size_t>(instruction.operand);
    if (is_local_store(instruction.code) && local < flow->written.size()) flow->written.set(local);
    if (falls_through(instruction.code)) merge(*flow, instruction.next);
    for_each_target(body_.bytecode, bci, instruction, [&](uint32_t target) { merge(*flow, target); });
    return instruction.next;
  }

  /// `flow` takes the merged state too, and carries it to the instruction's other successors.
  void merge(Flow& flow, uint32_t bci) {
    std::optional<Flow>& known = flows_[bci];
    if (known) {
      if (known->sources.size() != flow.sources.size()) return;
      for (size_t i = 0; i < flow.sources.size(); ++i) {
        if (flow.sources[i] != known->sources[i]) flow.sources[i] = kManySources;
      }
      flow.written |= known->written;
    } else {
      reached_more_ = true;
      slots_ += flow.sources.size();
    }
    known = flow;
  }

  const MethodBody& body_;
  std::vector<std::optional<Flow>> flows_;
  bool reached_more_ = true;
  size_t slots_ = 0;
};

std::string holder_name(const ClassFile& file, const MemberRef& member) {
  std::string_view name = file.text(member.class_index);
  return dotted(name == "java/lang/Object" || name == "java/lang/String" ? name.substr(name.rfind('/') + 1) : name);
}

std::string method_name(const ClassFile& file, const MemberRef& method) {
  std::string parameters;
  for_each_parameter(method.descriptor, [&](std::string_view parameter) {
    std::string type = source_type(parameter);
    // HotSpot goes by the prefix, and so shortens StringBuilder too.
    if (type.starts_with("java.lang.Object") || type.starts_with("java.lang.String"))
      type.erase(0, std::string_view("java.lang.").size());
    parameters += parameters.empty() ? type : ", " + type;
  });
  return fmt::format("{}.{}({})", holder_name(file, method), method.name, parameters);
}

/// Empty if the instruction follows no reference.
std::optional<std::string> failed_action(const ClassFile& file, const Decoded& instruction) {
  static constexpr std::array kElements = {"int", "long", "float", "double", "object", "byte/boolean", "char", "short"};
  Bytecode code = instruction.code;
  auto element = [&](Bytecode first) { return kElements[static_cast<int>(code) - static_cast<int>(first)]; };
  auto member = [&] { return file.member_ref(instruction.operand); };
  if (is_array_load(code)) return fmt::format("Cannot load from {} array", element(iaload));
  if (is_array_store(code)) return fmt::format("Cannot store to {} array", element(iastore));
  if (has_receiver(code) && member().name != "<init>")
    return fmt::format("Cannot invoke \"{}\"", method_name(file, member()));
  switch (code) {
    case getfield:
      return fmt::format("Cannot read field \"{}\"", member().name);
    case putfield:
      return fmt::format("Cannot assign field \"{}\"", member().name);
    case arraylength:
      return "Cannot read the array length";
    case athrow:
      return "Cannot throw exception";
    case monitorenter:
      return "Cannot enter synchronized block";
    case monitorexit:
      return "Cannot exit synchronized block";
    default:
      return std::nullopt;
  }
}

/// Writes the source expression that a slot of the operand stack came from.
class ExpressionWriter {
 public:
  ExpressionWriter(const MethodBody& body, const MemberInfo& method, uint32_t bci)
      : file_(*body.file), body_(body), method_(method), analysis_(body, bci) {}

  /// The clause that follows the failed action, or nothing if the null has no one source.
  std::string cause(uint32_t bci, int depth) {
    std::optional<std::string> text = expression(bci, depth, kMaxLinks);
    if (!text) return {};
    bool is_result = is_invoke(decode(body_.bytecode, source(bci, depth)).code);
    return fmt::format(" because {}\"{}\" is null", is_result ? "the return value of " : "", *text);
  }

 private:
  /// How much of a chain such as a.b[1].c is shown.
  static constexpr int kMaxLinks = 5;
  /// Indexes nest without using up links, so this bounds the recursion.
  static constexpr int kMaxParts = 200;

  uint32_t source(uint32_t bci, int depth) const {
    const std::optional<Flow>& flow = analysis_.before(bci);
    return flow && depth < std::ssize(flow->sources) ? flow->sources[flow->sources.size() - 1 - depth] : kManySources;
  }

  /// Of the slot with `depth` others above it before the instruction at `user`.
  std::optional<std::string> expression(uint32_t user, int depth, int links) {
    uint32_t bci = source(user, depth);
    if (links == 0 || bci == kManySources || ++parts_ > kMaxParts) return std::nullopt;
    Decoded instruction = decode(body_.bytecode, bci);
    auto member = [&] { return file_.member_ref(instruction.operand); };
    switch (instruction.code) {
      case aconst_null:
        return "null";
      case sipush:
        return std::to_string(instruction.operand);
      case iload:
      case aload:
        return local_name(instruction.operand, bci, user);
      case iaload:
      case aaload: {
        std::string array = expression(bci, 1, links - 1).value_or("<array>");
        return fmt::format("{}[{}]", array, expression(bci, 0, links).value_or("..."));
      }
      case getstatic:
        return fmt::format("{}.{}", holder_name(file_, member()), member().name);
      case getfield: {
        std::optional<std::string> object = expression(bci, 0, links - 1);
        return (object ? *object + '.' : "") + std::string(member().name);
      }
      case invokevirtual:
      case invokespecial:
      case invokestatic:
      case invokeinterface:
        return method_name(file_, member());
      default:
        return std::nullopt;
    }
  }

  std::string local_name(int local, uint32_t bci, uint32_t user) const {
    std::optional<std::string_view> declared;
    file_.for_each_local_variable(body_, [&](const LocalVariable& variable) {
      if (!declared && variable.slot == local && bci >= variable.start && bci - variable.start <= variable.length) {
        declared = file_.utf8(variable.name_index);
      }
    });
    if (declared) return std::string(*declared);
    const std::optional<Flow>& flow = analysis_.before(user);
    bool holds_argument = flow && static_cast<size_t>(local) < flow->written.size() && !flow->written[local];
    return (holds_argument ? argument_name(local) : std::nullopt).value_or(fmt::format("<local{}>", local));
  }

  std::optional<std::string> argument_name(int local) const {
    int slot = (method_.access & kStatic) != 0 ? 0 : 1;
    if (local < slot) return "this";
    int number = 0;
    for_each_parameter(file_.utf8(method_.descriptor_index), [&](std::string_view parameter) {
      if (slot <= local) ++number;
      slot += slot_count(parameter.front());
    });
    if (local >= slot) return std::nullopt;
    return fmt::format("<parameter{}>", number);
  }

  const ClassFile& file_;
  const MethodBody& body_;
  const MemberInfo& method_;
  FlowAnalysis analysis_;
  int parts_ = 0;
};

}  // namespace

std::optional<std::string> describe_null_pointer(const ClassFile& file, const MemberInfo& method, uint32_t bci) {
  MethodBody body = file.body(method);
  if (bci >= body.bytecode.size()) return std::nullopt;
  Decoded instruction = decode(body.bytecode, bci);
  std::optional<std::string> action = failed_action(file, instruction);
  if (!action) return std::nullopt;
  // The reference that an instruction follows is always its deepest operand.
  return *action + ExpressionWriter(body, method, bci).cause(bci, stack_effect(file, instruction).popped - 1);
}

}  // namespace vm
