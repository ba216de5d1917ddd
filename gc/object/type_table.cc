#include "gc/object/type_table.h"

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace gc {
namespace {

Type compile(const TypeDescription& description) {
  Type type{};
  type.in_use = true;
  type.instance_bytes = description.shape == Shape::instance ? description.instance_bytes : 0;
  type.element_shift = description.element_shift;
  if (description.shape == Shape::ref_array) {
    type.element_shift = 2;
    type.extras |= Type::kElements;
  }
  if (description.strength != Strength::strong) type.extras |= Type::kReferent;
  for (uint32_t offset : description.ref_offsets) {
    if (offset < Type::kMappedBytes) {
      type.slot_map |= uint64_t{1} << (offset / sizeof(Ref));
    } else {
      type.extras |= Type::kFarSlots;
    }
  }
  return type;
}

void validate(const TypeDescription& type) {
  auto is_slot = [&](uint32_t offset) {
    return offset >= kHeaderBytes && offset < type.instance_bytes && offset % sizeof(Ref) == 0;
  };
  bool valid = type.shape != Shape::instance
                   ? type.ref_offsets.empty()
                   : type.instance_bytes >= kHeaderBytes && type.instance_bytes % kWordBytes == 0 &&
                         std::ranges::all_of(type.ref_offsets, is_slot) &&
                         (type.strength == Strength::strong || is_slot(type.reference.referent));
  if (!valid) throw std::invalid_argument("the size or slots of type " + type.name + " are out of place");
}

}  // namespace

TypeTable::TypeTable() : memory_(Header::kMaxTypes * sizeof(Type)) { entries()[0].instance_bytes = kWordBytes; }

TypeTable::~TypeTable() {
  for (TypeId id = 1; id < next_id_; id++) delete entries()[id].description;
}

TypeId TypeTable::add(const TypeDescription& description) {
  validate(description);
  auto own = std::make_unique<TypeDescription>(description);
  std::ranges::sort(own->ref_offsets);
  std::scoped_lock lock(mutex_);
  if (free_.empty()) {
    if (next_id_ == Header::kMaxTypes) throw std::length_error("all 16,777,215 type ids are in use");
    free_.push_back(next_id_++);
    is_owned_.resize(next_id_);
  }
  TypeId id = free_.back();
  free_.pop_back();
  entries()[id] = compile(*own);
  entries()[id].description = own.release();
  return id;
}

void TypeTable::remove(TypeId id) {
  std::scoped_lock lock(mutex_);
  entries()[id].in_use = false;
  store_raw(entries()[id].owner, Ref::null);  // A concurrent marker may still scan a dead instance.
  removed_.push_back(id);
}

void TypeTable::recycle() {
  std::scoped_lock lock(mutex_);
  if (removed_.empty()) return;
  for (TypeId id : removed_) {
    delete entries()[id].description;
    entries()[id] = {};
    is_owned_[id] = false;
    free_.push_back(id);
  }
  removed_.clear();
  std::erase_if(owned_, [&](TypeId id) { return !is_owned_[id]; });
}

void TypeTable::set_owner(TypeId id, Ref owner) {
  std::scoped_lock lock(mutex_);
  store_raw(entries()[id].owner, owner);
  if (!is_owned_[id]) owned_.push_back(id);
  is_owned_[id] = true;
}

void TypeTable::trace_owners_through_instances() {
  std::scoped_lock lock(mutex_);
  for (TypeId id : owned_) entries()[id].extras |= Type::kOwner;
}

void TypeTable::visit_owners(RootVisitor& visitor) {
  std::scoped_lock lock(mutex_);
  owners_.clear();
  for (TypeId id : owned_) {
    entries()[id].extras &= ~Type::kOwner;
    owners_.push_back(entries()[id].owner);
  }
  visitor.visit(owners_);
  for (size_t i = 0; i < owned_.size(); i++) entries()[owned_[i]].owner = owners_[i];
}

}  // namespace gc
