#include "vm/classfile/bytecode.h"
#include "vm/classfile/verifier.h"
#include "vm/core/access.h"
#include "vm/core/constraints.h"
#include "vm/core/initialization.h"
#include "vm/core/members.h"
#include "vm/core/runtime.h"
#include "vm/core/upcalls.h"

namespace vm {
namespace {

class LoadedHierarchy final : public ClassHierarchy {
 public:
  explicit LoadedHierarchy(Class& type) : type_(type) {}

  bool is_interface(std::string_view name) override { return load(name).is_interface(); }

  bool is_subclass(std::string_view name, std::string_view ancestor) override {
    return load(name).is_subtype_of(load(ancestor));
  }

  bool is_own_superclass(std::string_view name) override {
    const Class* ancestor = type_.super;
    while (ancestor != nullptr && ancestor->name != name) ancestor = ancestor->super;
    return ancestor != nullptr;
  }

  bool is_protected_elsewhere(std::string_view name, const NameAndType& wanted) override {
    const Member* member = nullptr;
    if (wanted.descriptor.starts_with('(')) {
      member = lookup_method(load(name), wanted.name, wanted.descriptor);
    } else {
      member = lookup_field(load(name), wanted.name, wanted.descriptor);
    }
    return member != nullptr && member->is(kProtected) && member->holder->package != type_.package;
  }

 private:
  /// A hidden class cannot be loaded by the name that its class file uses.
  Class& load(std::string_view name) {
    return name == type_.file->text(type_.file->this_class) ? type_ : type_.loader->load(name);
  }

  Class& type_;
};

void verify(Class& type) {
  // Version 50 has stack maps, but may do without them.
  constexpr uint16_t kStackMapVersion = 50;
  if (type.file->major_version < kStackMapVersion) return upcalls.verify_old_class(type);
  try {
    LoadedHierarchy hierarchy(type);
    verify_stack_maps(*type.file, hierarchy);
  } catch (const ClassFileFault& fault) {
    // As on HotSpot, a stack map that cannot even be read gets no second chance. One that misfits its method does.
    std::string_view message = fault.what();
    bool is_unreadable = message.starts_with("StackMapTable format error") &&
                         message.find("bad type array size") == message.npos &&
                         message.find("bad offset for Uninitialized") == message.npos;
    if (type.file->major_version > kStackMapVersion || is_unreadable) throw;
    upcalls.verify_old_class(type);
  }
}

/// A method must mean the same classes by its descriptor as the methods of other loaders that it stands in for.
void constrain_overrides(Class& type) {
  for (Class* ancestor = type.super; ancestor->super != nullptr; ancestor = ancestor->super) {
    if (ancestor->loader == type.loader) continue;
    for (const Method& method : type.methods()) {
      const Method* inherited = ancestor->find_method(method.name, method.descriptor);
      if (inherited != nullptr && !method.is_constructor() && overrides(method, *inherited)) {
        impose_override_constraints(type, method, *inherited);
      }
    }
  }
  for (Class* interface : type.all_interfaces) {
    if (type.is_interface() || (interface->loader == type.loader && type.super->super == nullptr)) continue;
    for (Method& declared : interface->methods()) {
      Method* selected = declared.is_overridable() ? try_select_method(type, declared) : nullptr;
      if (selected != nullptr) impose_override_constraints(type, *selected, declared);
    }
  }
}

/// Before version 53, any method of a class may assign its final fields. Those are no constants.
void find_reassigned_fields(Class& type) {
  constexpr uint16_t kStrictVersion = 53;
  auto is_static_final = [](const Field& field) { return field.is(kStatic) && field.is(kFinal); };
  if (type.file->major_version >= kStrictVersion || std::ranges::none_of(type.fields, is_static_final)) return;
  for (const Method& method : type.methods()) {
    Bytes code = method.name != "<clinit>" ? method.bytecode() : Bytes();
    for (uint32_t bci = 0, length = 0; bci < code.size() && (length = instruction_length(code, bci)) != 0;
         bci += length) {
      if (Bytecode{code[bci]} != Bytecode::putstatic) continue;
      MemberRef target = type.file->member_ref(decode(code, bci).operand);
      if (Field* field = type.find_field(target.name, target.descriptor)) std::atomic_ref(field->is_reassigned) = true;
    }
  }
}

}  // namespace

/// Threads may link a class at the same time, since all come to the same result.
void link(Class& type) {
  if (type.state != ClassState::loaded) return;
  if (type.super != nullptr) link(*type.super);
  for (Class* interface : type.interfaces) link(*interface);
  if (!type.loader->is_boot() && !is_magic_accessor(type)) {
    HandleScope scope;
    if (runtime().options.verify) verify(type);
    constrain_overrides(type);
  }
  find_reassigned_fields(type);
  ClassState loaded = ClassState::loaded;
  type.state.compare_exchange_strong(loaded, ClassState::linked);
}

}  // namespace vm
