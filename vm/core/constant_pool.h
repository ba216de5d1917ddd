#pragma once

#include <bit>
#include <map>

#include "vm/core/class.h"

namespace vm {

/// How an invokedynamic or a call of a method handle runs: as a static call with one more argument.
struct Adapter {
  Method* invoker;
  Root* appendix;
};

/// A class's run-time constant pool. Each constant resolves once, to a value or to a LinkageError.
class ConstantPool {
 public:
  explicit ConstantPool(Class& holder);

  Class& resolve_class(uint16_t index);
  Field& resolve_field(uint16_t index);
  Method& resolve_method(uint16_t index);
  /// The root of a string, class, method type, method handle or dynamic constant; a primitive one is boxed.
  Root* resolve_object(uint16_t index);
  /// For a method constant that is signature polymorphic.
  const Adapter& resolve_handle_call(uint16_t index);
  /// Each invokedynamic instruction links on its own.
  const Adapter& resolve_call_site(uint16_t index, const Method& method, uint32_t bci);

  /// What the matching resolve function has returned, or null. These never collect.
  template <class T>
  T* resolved(uint16_t index) const {
    return static_cast<T*>(slot_of(index).load(std::memory_order_acquire));
  }
  Root* resolved_object(uint16_t index) const;
  const Adapter* resolved_adapter(uint16_t index, const Method* method = nullptr, uint32_t bci = 0) const;

 private:
  /// Only a third of all constants resolve to anything, so only they get a slot. A group tells which of 32 do.
  struct Group {
    static constexpr unsigned kSize = 32;
    uint32_t resolvable;
    uint32_t first_slot;
  };

  std::atomic<void*>& slot_of(uint16_t index) const {
    const Group& group = groups_[index / Group::kSize];
    return slots_[group.first_slot + std::popcount(group.resolvable & ((1U << index % Group::kSize) - 1))];
  }

  /// A constant's index, and for a call site its place.
  using Key = std::tuple<uint16_t, const Method*, uint32_t>;

  template <class Resolve>
  auto remembering_failure(const Key& key, Resolve resolve);
  template <class T, class Resolve>
  T& resolve_once(uint16_t index, Resolve resolve);
  template <class Link>
  const Adapter& link_once(const Key& key, Link link);
  Handle make_object(uint16_t index);

  Class& holder_;
  std::unique_ptr<Group[]> groups_;
  std::unique_ptr<std::atomic<void*>[]> slots_;
  std::map<Key, Root*> failures_;
  std::map<Key, Adapter> adapters_;
};

}  // namespace vm
