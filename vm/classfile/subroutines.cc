#include "vm/classfile/subroutines.h"

#include <algorithm>
#include <limits>
#include <map>
#include <unordered_map>

#include "vm/classfile/descriptor.h"
#include "vm/classfile/stack_effect.h"

// Each instruction is copied once for each set of return addresses that it can run with. A copy of a ret then knows
// where it goes, and becomes a goto.

namespace vm {
namespace {

using enum Bytecode;

[[noreturn]] void refuse(const char* message) { throw ClassFileFault("java/lang/VerifyError", message); }

/// Bounds the time and memory of an expansion, since nested subroutines can need exponentially many copies.
class Budget {
 public:
  /// For each byte, instruction or return address that is copied.
  void spend_on_copies(size_t count) { spend_on_steps(count * kStepsPerCopy); }
  /// For each entry that a search looks at.
  void spend_on_steps(size_t count) {
    spent_ += count;
    if (spent_ > kMaxCopies * kStepsPerCopy) refuse("Subroutines are too large or too deeply nested to expand");
  }

 private:
  static constexpr size_t kMaxCopies = size_t{1} << 21;
  static constexpr size_t kStepsPerCopy = 128;

  size_t spent_ = 0;
};

/// A return address, and where it is kept.
struct Address {
  uint32_t bci;
  bool on_stack;
  int32_t place;  ///< A local, or the number of slots above it on the stack.

  auto operator<=>(const Address&) const = default;
};

/// The return addresses that may still be used, from the oldest.
using Context = std::vector<Address>;

bool overwrites(const Decoded& instruction, int32_t local) {
  return is_local_store(instruction.code) && local >= instruction.operand &&
         local < instruction.operand + slot_count(fixed_operands(instruction.code).popped.front());
}

/// Finds where the return address in a local is live. Once it is not, control has left the subroutine by a jump or an
/// exception, and the copies can join again.
class Liveness {
 public:
  explicit Liveness(const MethodBody& body) : body_(body), predecessors_(body.bytecode.size() + 1) {
    for (uint32_t bci = 0; bci < body.bytecode.size();) {
      Decoded instruction = decode(body.bytecode, bci);
      starts_.push_back(bci);
      if (instruction.code == ret) returns_.emplace(instruction.operand, bci);
      if (falls_through(instruction.code) || instruction.code == jsr) predecessors_[instruction.next].push_back(bci);
      for_each_target(body.bytecode, bci, instruction, [&](uint32_t target) {
        if (target < body.bytecode.size()) predecessors_[target].push_back(bci);
      });
      bci = instruction.next;
    }
    for (const ExceptionHandler& entry : body.handlers) ranges_.emplace(entry.handler, entry);
  }

  bool is_live(int32_t local, uint32_t bci) {
    if (!returns_.contains(local)) return false;
    auto [found, is_new] = live_.try_emplace(local);
    if (is_new) found->second = trace_back(local);
    return found->second[bci];
  }

 private:
  std::vector<bool> trace_back(int32_t local) {
    std::vector<bool> live(body_.bytecode.size());
    std::vector<uint32_t> pending;
    auto mark = [&](uint32_t bci) {
      budget_.spend_on_steps(1);
      if (!live[bci]) pending.push_back(bci);
      live[bci] = true;
    };
    for (auto [each, end] = returns_.equal_range(local); each != end; ++each) mark(each->second);
    while (!pending.empty()) {
      uint32_t bci = pending.back();
      pending.pop_back();
      for (uint32_t earlier : predecessors_[bci]) {
        if (!overwrites(decode(body_.bytecode, earlier), local)) mark(earlier);
      }
      for (auto [each, end] = ranges_.equal_range(bci); each != end; ++each) {
        std::for_each(std::lower_bound(starts_.begin(), starts_.end(), each->second.start),
                      std::lower_bound(starts_.begin(), starts_.end(), each->second.end), mark);
      }
    }
    return live;
  }

  const MethodBody& body_;
  std::vector<uint32_t> starts_;
  std::vector<std::vector<uint32_t>> predecessors_;
  std::multimap<int32_t, uint32_t> returns_;          ///< The ret instructions, by their local.
  std::multimap<uint32_t, ExceptionHandler> ranges_;  ///< By the bci of their handler.
  std::unordered_map<int32_t, std::vector<bool>> live_;
  Budget budget_;
};

Context after_shuffle(const Context& before, Shuffle shuffle) {
  // The model holds each slot's old distance from the top.
  std::vector<int32_t> model;
  int32_t moved = shuffle.top + shuffle.under;
  for (int32_t depth = moved; depth-- > 0;) model.push_back(depth);
  apply(shuffle, model);
  auto size = static_cast<int32_t>(model.size());
  Context after;
  for (Address address : before) {
    if (!address.on_stack || address.place >= moved) {
      if (address.on_stack) address.place += size - moved;
      after.push_back(address);
      continue;
    }
    for (int32_t depth = 0; depth < size; ++depth) {
      if (model[size - 1 - depth] == address.place) after.push_back({address.bci, true, depth});
    }
  }
  return after;
}

Context after_instruction(const Context& before, const Decoded& instruction, const ClassFile& file) {
  if (is_shuffle(instruction.code)) return after_shuffle(before, shuffle_of(instruction.code));
  Context after;
  for (Address address : before) {
    if (!address.on_stack) {
      if (!overwrites(instruction, address.place)) after.push_back(address);
    } else if (instruction.code == astore && address.place == 0) {
      after.push_back({address.bci, false, instruction.operand});
    } else if (StackEffect effect = stack_effect(file, instruction); address.place >= effect.popped) {
      after.push_back({address.bci, true, address.place - effect.popped + effect.pushed});
    }
  }
  if (instruction.code == jsr) after.push_back({instruction.next, true, 0});
  return after;
}

/// Drops from `context` the address in `local` and those of the calls made since, and returns where it leads.
uint32_t unwind(Context& context, int32_t local) {
  auto address = std::find_if(context.begin(), context.end(),
                              [&](const Address& each) { return !each.on_stack && each.place == local; });
  if (address == context.end()) refuse("Register does not contain return address");
  uint32_t bci = address->bci;
  while (address != context.begin() && std::prev(address)->bci == bci) --address;
  context.erase(address, context.end());
  return bci;
}

Bytecode negated(Bytecode branch) {
  auto first = static_cast<int>(branch >= ifnull ? ifnull : ifeq);
  return static_cast<Bytecode>(first + ((static_cast<int>(branch) - first) ^ 1));
}

class Expander {
 public:
  Expander(const MethodBody& body, Liveness& liveness, bool wide_branches)
      : body_(body), liveness_(liveness), wide_branches_(wide_branches), handlers_(body.handlers.size()) {}

  ExpandedBody expand() && {
    copy_of(0, {});
    // Placing a copy adds those that it leads to.
    for (size_t first = 0; first < copies_.size(); ++first) place_run(first);
    for (const Jump& jump : jumps_) write(jump.operand, copies_[jump.target].position - jump.from, jump.width);
    for (const std::vector<ExceptionHandler>& entries : handlers_) {
      for (ExceptionHandler entry : entries) {
        entry.handler = copies_[entry.handler].position;
        result_.handlers.push_back(entry);
      }
    }
    return std::move(result_);
  }

 private:
  static constexpr uint32_t kUnplaced = std::numeric_limits<uint32_t>::max();
  using CopyNumber = uint32_t;

  struct Copy {
    uint32_t bci;
    const Context* context;
    uint32_t position = kUnplaced;
  };
  /// A branch offset to fill in when every copy has its position.
  struct Jump {
    uint32_t from;
    uint32_t operand;
    int width;
    CopyNumber target;
  };

  uint32_t position() const { return static_cast<uint32_t>(result_.bytecode.size()); }

  CopyNumber copy_of(uint32_t bci, Context context) {
    if (bci >= body_.bytecode.size()) refuse("Falling off the end of the code");
    budget_.spend_on_copies(context.size());
    // An older address stays while a younger is live, since returning to the younger may lead to a use of it.
    while (!context.empty() && !context.back().on_stack && !liveness_.is_live(context.back().place, bci))
      context.pop_back();
    auto& [kept, by_bci] = *numbers_.try_emplace(std::move(context)).first;
    auto [found, is_new] = by_bci.try_emplace(bci, copies_.size());
    if (is_new) copies_.push_back({bci, &kept});
    return found->second;
  }

  /// Places a copy and those that follow it, until control ends or joins code that is already placed.
  void place_run(CopyNumber number) {
    if (copies_[number].position != kUnplaced) return;
    for (std::optional<CopyNumber> next = number; next; next = place(copies_[*next])) {
      if (copies_[*next].position != kUnplaced) return emit_goto(*next);
      copies_[*next].position = position();
    }
  }

  /// Returns the copy that must come next.
  std::optional<CopyNumber> place(Copy copy) {
    budget_.spend_on_copies(1);
    original_bci_ = copy.bci;
    Decoded instruction = decode(body_.bytecode, copy.bci);
    Context after = after_instruction(*copy.context, instruction, *body_.file);
    if (instruction.code == ret) {
      uint32_t target = unwind(after, instruction.operand);
      return copy_of(target, after);
    }
    if (instruction.code == jsr) emit(aconst_null);
    if (instruction.code == jsr || instruction.code == goto_) return copy_of(instruction.operand, after);
    if (is_conditional_branch(instruction.code)) {
      emit_branch(instruction.code, copy_of(instruction.operand, after));
    } else if (is_switch(instruction.code)) {
      emit_switch(instruction, after);
    } else {
      for (uint32_t at = copy.bci; at < instruction.next; ++at) emit(body_.bytecode[at], 1);
    }
    cover(copy);
    if (!falls_through(instruction.code)) return std::nullopt;
    return copy_of(instruction.next, after);
  }

  /// Gives the copy that has just been placed the handlers of its original.
  void cover(const Copy& copy) {
    budget_.spend_on_steps(body_.handlers.size());
    for (size_t i = 0; i < body_.handlers.size(); ++i) {
      const ExceptionHandler& original = body_.handlers[i];
      if (copy.bci < original.start || copy.bci >= original.end) continue;
      Context context = *copy.context;
      std::erase_if(context, [](const Address& address) { return address.on_stack; });
      CopyNumber handler = copy_of(original.handler, std::move(context));
      std::vector<ExceptionHandler>& entries = handlers_[i];
      if (entries.empty() || entries.back().end != copy.position || entries.back().handler != handler) {
        budget_.spend_on_copies(1);
        entries.push_back({copy.position, 0, handler, original.catch_type});
      }
      entries.back().end = position();
    }
  }

  void write(uint32_t at, uint32_t value, int width) {
    for (int i = 0; i < width; ++i) result_.bytecode[at + i] = static_cast<uint8_t>(value >> 8 * (width - 1 - i));
  }

  void emit(uint32_t value, int width) {
    budget_.spend_on_copies(width);
    result_.bytecode.resize(position() + width);
    result_.original_bci.resize(position(), original_bci_);
    write(position() - width, value, width);
  }
  void emit(Bytecode code) { emit(static_cast<uint8_t>(code), 1); }

  void emit_offset(uint32_t from, CopyNumber target, int width) {
    jumps_.push_back({from, position(), width, target});
    emit(0, width);
  }

  void emit_goto(CopyNumber target) {
    emit(wide_branches_ ? goto_w : goto_);
    emit_offset(position() - 1, target, wide_branches_ ? 4 : 2);
  }

  void emit_branch(Bytecode code, CopyNumber target) {
    if (wide_branches_) {
      constexpr uint32_t kPastTheGoto = 3 + 5;
      emit(negated(code));
      emit(kPastTheGoto, 2);
      emit_goto(target);
    } else {
      emit(code);
      emit_offset(position() - 1, target, 2);
    }
  }

  void emit_switch(const Decoded& instruction, const Context& context) {
    uint32_t from = position();
    std::vector<SwitchCase> cases = switch_cases(body_.bytecode, original_bci_);
    emit(instruction.code);
    while (position() < switch_operands(from)) emit(0, 1);
    emit_offset(from, copy_of(instruction.operand, context), 4);
    if (instruction.code == tableswitch) {
      emit(cases.front().key, 4);
      emit(cases.back().key, 4);
    } else {
      emit(cases.size(), 4);
    }
    for (SwitchCase branch : cases) {
      if (instruction.code == lookupswitch) emit(branch.key, 4);
      emit_offset(from, copy_of(branch.target, context), 4);
    }
  }

  const MethodBody& body_;
  Liveness& liveness_;
  bool wide_branches_;
  std::vector<Copy> copies_;
  std::map<Context, std::unordered_map<uint32_t, CopyNumber>> numbers_;
  std::vector<Jump> jumps_;
  /// For each original entry, so that their order holds. `handler` is a CopyNumber until the end.
  std::vector<std::vector<ExceptionHandler>> handlers_;
  uint32_t original_bci_ = 0;
  Budget budget_;
  ExpandedBody result_;
};

bool has_subroutines(Bytes bytecode) {
  for (uint32_t bci = 0; bci < bytecode.size();) {
    Decoded instruction = decode(bytecode, bci);
    if (instruction.code == jsr || instruction.code == ret) return true;
    bci = instruction.next;
  }
  return false;
}

}  // namespace

std::optional<ExpandedBody> expand_subroutines(const MethodBody& body) {
  if (!has_subroutines(body.bytecode)) return std::nullopt;
  Liveness liveness(body);
  ExpandedBody expanded = Expander(body, liveness, false).expand();
  if (expanded.bytecode.size() <= std::numeric_limits<int16_t>::max()) return expanded;
  return Expander(body, liveness, true).expand();
}

}  // namespace vm
