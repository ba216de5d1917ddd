#include "vm/runtime/stack_walk.h"

#include <fmt/format.h>

#include "vm/interpreter/code.h"

namespace vm {
namespace {

/// Calls `visit` with each Java frame, its site, and the start of the frame above it, until it returns false.
template <class Visit>
void for_each_frame(const Thread& thread, Visit visit) {
  const Instruction* ip = thread.top_instruction;
  const Slot* end = thread.stack.end();
  for (Slot* fp = thread.top_frame; fp != nullptr; fp = Frame::of(fp).caller) {
    const Code* code = Frame::of(fp).code;
    if (code != nullptr && !visit(fp, *code, code->site_of(ip), end)) return;
    ip = Frame::of(fp).call;
    end = fp - Frame::kSlots;
  }
}

template <class Visit>
bool for_each_activation(Slot* fp, const Code& code, const Site& site, Visit visit) {
  uint32_t bci = site.bci;
  const Scope* scopes = code.scopes().data();
  for (const Scope* scope = &scopes[site.scope];; scope = &scopes[scope->parent]) {
    if (!visit(Activation{scope->method, bci, scope == scopes ? fp : nullptr})) return false;
    if (scope == scopes) return true;
    bci = scope->call_bci;
  }
}

}  // namespace

void walk_stack(const Thread& thread, const std::function<bool(Activation)>& visit) {
  for_each_frame(thread, [&](Slot* fp, const Code& code, const Site& site, const Slot*) {
    return for_each_activation(fp, code, site, std::cref(visit));
  });
}

void visit_stack_roots(Thread& thread, gc::RootVisitor& visitor) {
  for_each_frame(thread, [&](Slot* fp, const Code& code, const Site& site, const Slot* end) {
    Slot* first = fp;
    for (uint32_t word : code.map_of(site)) {
      for (; word != 0; word &= word - 1) {
        Slot* reg = first + std::countr_zero(word);
        if (reg < end && reg->ref() != Ref::null) visitor.visit({&reg->ref(), 1});
      }
      first += sizeof word * CHAR_BIT;
    }
    // The methods that were inlined cannot be unloaded before this one. Its own root is updated with the weak ones.
    if (const Class& holder = *code.method().holder; !holder.permanent) {
      static Ref mirror;  // A RootBatch writes to it later.
      mirror = *holder.mirror_root;
      visitor.visit({&mirror, 1});
    }
    return true;
  });
}

std::string describe_stack(const Thread& thread, size_t most_frames) {
  std::string text;
  walk_stack(thread, [&](Activation activation) {
    const Method& method = *activation.method;
    std::string place = "Native Method";
    if (int line = method.line_number(activation.bci); !method.is(kNative)) {
      place = source_file_of(*method.holder).value_or("Unknown Source");
      if (line >= 0) place += fmt::format(":{}", line);
    }
    if (!method.is_hidden()) text += fmt::format("\tat {}.{}({})\n", method.holder->java_name(), method.name, place);
    return --most_frames > 0;
  });
  return text;
}

std::optional<std::string_view> source_file_of(const Class& type) {
  auto attribute = type.file->attribute(type.file->attributes, "SourceFile");
  if (!attribute) return {};
  return type.file->utf8(read_u16(attribute->data()));
}

}  // namespace vm
