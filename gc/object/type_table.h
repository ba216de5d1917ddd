#pragma once

#include <mutex>

#include "gc/memory/mapping.h"
#include "gc/object/header.h"
#include "gc/object/root_visitor.h"
#include "gc/object/type_description.h"

namespace gc {

/// A type as a tracing loop needs it, in half a cache line.
struct alignas(32) Type {
  /// What an instance has to trace besides the slots in `slot_map`. Most have nothing.
  enum Extra : uint8_t {
    kElements = 1,  ///< It is an array of references.
    kFarSlots = 2,  ///< It has slots past the reach of `slot_map`.
    kReferent = 4,
    kOwner = 8,  ///< This collection has yet to trace the type's owner.
  };
  static constexpr size_t kMappedBytes = 64 * sizeof(Ref);

  uint64_t slot_map;        ///< Bit i is set if there is a strong reference at offset 4i.
  uint32_t instance_bytes;  ///< 0 for an array.
  Ref owner;
  uint8_t element_shift;
  uint8_t extras;
  bool in_use;
  const TypeDescription* description;  ///< Its `ref_offsets` ascend.

  size_t size_of(Ref object) const {
    return instance_bytes != 0 ? instance_bytes : array_bytes(length_of(object), element_shift);
  }
};

/// Looks types up in a loop. Neighbouring objects are often of one type, and the processor, guessing so, can start on
/// an object's slots before its header has arrived. A linked list gains the most.
class TypeCache {
 public:
  explicit TypeCache(Type* entries) : entries_(entries), last_(entries) {}

  [[gnu::always_inline]] Type& of(Header header) {
    if (header.type() != last_id_) [[unlikely]] {
      last_id_ = header.type();
      last_ = entries_ + last_id_;
    }
    return *last_;
  }

 private:
  Type* entries_;
  Type* last_;
  TypeId last_id_ = 0;
};

/// All types, by id. An entry never moves, so it is read with no lock. Entry 0 is a filler of one word, so that a walk
/// from object to object can cross zeroed memory.
class TypeTable {
 public:
  TypeTable();
  ~TypeTable();

  TypeId add(const TypeDescription& description);
  /// The entry stays readable until recycle(), because a card scan may still step over dead instances.
  void remove(TypeId id);
  /// Frees the removed types. Call it when no dead object is left to be parsed.
  void recycle();

  Type* entries() const { return memory_.as<Type>(); }
  Type& of(Ref object) const { return entries()[type_of(object)]; }
  size_t size_of(Ref object) const { return of(object).size_of(object); }

  void set_owner(TypeId id, Ref owner);
  /// Has each owner traced when the first instance of its type is.
  void trace_owners_through_instances();
  /// Shows the owners as roots, strong or weak as the visitor has it.
  void visit_owners(RootVisitor& visitor);

 private:
  Mapping memory_;
  std::mutex mutex_;
  TypeId next_id_ = 1;
  std::vector<TypeId> removed_;
  std::vector<TypeId> free_;
  std::vector<TypeId> owned_;  ///< Every type with an owner, once.
  std::vector<bool> is_owned_;
  std::vector<Ref> owners_;  ///< Scratch space of visit_owners().
};

}  // namespace gc
