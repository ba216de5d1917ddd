#include "vm/core/constant_pool.h"

#include "vm/core/access.h"
#include "vm/core/exceptions.h"
#include "vm/core/loader.h"
#include "vm/core/method_handles.h"
#include "vm/core/mirrors.h"
#include "vm/core/strings.h"
#include "vm/core/throwables.h"

namespace vm {
namespace {

constinit JavaClass kLinkageError{"java/lang/LinkageError"};

/// Guards every pool's failures and adapters.
std::mutex pool_mutex;

/// Each attempt gets an error of its own, with its own stack trace, if the VM knows how to make one.
[[noreturn]] void throw_again(Handle error) {
  const Class& type = error.type();
  if (!type.name.starts_with("java/lang/")) throw_java(error);
  Handle message = message_of(error);
  throw_new(type.name, message ? to_utf8(message) : "", cause_of(error));
}

}  // namespace

ConstantPool::ConstantPool(Class& holder) : holder_(holder) {
  const ClassFile& file = *holder.file;
  groups_ = std::make_unique<Group[]>(file.constant_count() / Group::kSize + 1);
  uint32_t slots = 0;
  for (uint32_t index = 0; index < file.constant_count(); ++index) {
    Group& group = groups_[index / Group::kSize];
    if (index % Group::kSize == 0) group.first_slot = slots;
    uint32_t resolves = file.tag(index) >= Tag::class_name && file.tag(index) != Tag::name_and_type ? 1 : 0;
    group.resolvable |= resolves << index % Group::kSize;
    slots += resolves;
  }
  slots_ = std::make_unique<std::atomic<void*>[]>(slots);
  slot_of(file.this_class) = &holder;
}

template <class Resolve>
auto ConstantPool::remembering_failure(const Key& key, Resolve resolve) {
  HandleScope scope;
  std::unique_lock lock(pool_mutex);
  Handle earlier = failures_.contains(key) ? Handle::at(failures_[key]) : Handle();
  lock.unlock();
  if (earlier) throw_again(earlier);
  if (Thread::current().is_native_stack_low()) throw_stack_overflow();
  try {
    return resolve();
  } catch (...) {
    convert_exception();
  }
  Handle error = take_exception();
  if (kLinkageError.is_instance(*error)) {
    Root* root = holder_.keep(error);
    std::lock_guard recording(pool_mutex);
    failures_.emplace(key, root);
  }
  throw_java(error);
}

/// Threads may resolve a constant at the same time. All use the first result.
template <class T, class Resolve>
T& ConstantPool::resolve_once(uint16_t index, Resolve resolve) {
  void* first = resolved<T>(index);
  if (first != nullptr) return *static_cast<T*>(first);
  T* result = remembering_failure({index, nullptr, 0}, resolve);
  return slot_of(index).compare_exchange_strong(first, result) ? *result : *static_cast<T*>(first);
}

template <class Link>
const Adapter& ConstantPool::link_once(const Key& key, Link link) {
  if (const Adapter* known = std::apply([&](auto... parts) { return resolved_adapter(parts...); }, key)) return *known;
  Adapter adapter = remembering_failure(key, link);
  std::lock_guard lock(pool_mutex);
  return adapters_.emplace(key, adapter).first->second;
}

Class& ConstantPool::resolve_class(uint16_t index) {
  return resolve_once<Class>(index, [&] {
    Class& type = holder_.loader->load(holder_.file->text(index));
    check_package_access(holder_, type);
    check_access(holder_, type);
    return &type;
  });
}

Field& ConstantPool::resolve_field(uint16_t index) {
  return resolve_once<Field>(index, [&] {
    MemberRef member = holder_.file->member_ref(index);
    return &vm::resolve_field(resolve_class(member.class_index), member.name, member.descriptor, &holder_);
  });
}

Method& ConstantPool::resolve_method(uint16_t index) {
  return resolve_once<Method>(index, [&] {
    MemberRef member = holder_.file->member_ref(index);
    Class& type = resolve_class(member.class_index);
    // The JDK's reflection accessors are not careful about which kind of constant they use.
    bool as_interface =
        holder_.loader->reflective ? type.is_interface() : holder_.file->tag(index) == Tag::interface_method_ref;
    return &vm::resolve_method(type, member.name, member.descriptor, as_interface, &holder_);
  });
}

Handle ConstantPool::make_object(uint16_t index) {
  switch (holder_.file->tag(index)) {
    case Tag::string:
      return intern(holder_.file->text(index));
    case Tag::method_type:
      return make_method_type(holder_, holder_.file->text(index));
    case Tag::method_handle:
      return make_method_handle(holder_, index);
    default:
      return make_dynamic_constant(holder_, index);
  }
}

Root* ConstantPool::resolve_object(uint16_t index) {
  if (holder_.file->tag(index) == Tag::class_name) return resolve_class(index).mirror_root;
  return &resolve_once<Root>(index, [&] { return holder_.keep(make_object(index)); });
}

Root* ConstantPool::resolved_object(uint16_t index) const {
  if (holder_.file->tag(index) != Tag::class_name) return resolved<Root>(index);
  return resolved<Class>(index) != nullptr ? resolved<Class>(index)->mirror_root : nullptr;
}

const Adapter& ConstantPool::resolve_handle_call(uint16_t index) {
  return link_once({index, nullptr, 0}, [&] { return link_handle_call(holder_, index); });
}

const Adapter& ConstantPool::resolve_call_site(uint16_t index, const Method& method, uint32_t bci) {
  return link_once({index, &method, bci}, [&] { return link_call_site(holder_, index); });
}

const Adapter* ConstantPool::resolved_adapter(uint16_t index, const Method* method, uint32_t bci) const {
  std::lock_guard lock(pool_mutex);
  auto found = adapters_.find({index, method, bci});
  return found != adapters_.end() ? &found->second : nullptr;
}

}  // namespace vm
