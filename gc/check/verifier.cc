#include "gc/check/verifier.h"

#include <fmt/format.h>

#include <utility>

#include "gc/object/slots.h"

namespace gc {

Verifier::Verifier(HeapContext& heap, const Collector& collector)
    : heap_(heap), collector_(collector), starts_(heap.range(), table_bytes_), words_(heap.range(), table_bytes_) {}

std::string Verifier::find_fault() {
  auto roots_of_kind = [this](uint32_t kind) {
    return EachSlot([this, kind, number = size_t{0}](Ref& slot) mutable { reach({slot, kind, number++}); });
  };
  auto roots = roots_of_kind(kRoot);
  auto weak_roots = roots_of_kind(kWeakRoot);
  auto owners = roots_of_kind(kOwner);
  heap_.host.visit_roots(roots);
  heap_.host.visit_weak_roots(weak_roots);
  heap_.types.visit_owners(owners);

  // Breadth first, for short paths.
  for (uint32_t index = 0; index < steps_.size() && fault_.empty(); index++) {
    Ref object = steps_[index].object;
    for_each_slot(object, heap_.types.of(object), [&](Ref& slot) {
      if (slot == Ref::null) return;
      Step step{slot, index, static_cast<size_t>(reinterpret_cast<Address>(&slot) - address_of(object))};
      reach(step);
      if (const char* problem = collector_.check_slot(slot)) fail(step, problem);
    });
  }

  for (Step step : steps_) {
    Address start = address_of(step.object);
    starts_.by_block()[block_of(start)] = 0;
    words_.clear({start, start + heap_.types.size_of(step.object)});
  }
  steps_.clear();
  return std::exchange(fault_, "");
}

void Verifier::reach(Step step) {
  if (step.object == Ref::null) return;
  if (!heap_.range().contains(step.object)) return fail(step, "is outside the heap");
  if (MarkBits(starts_).is_marked(step.object)) return;
  if (const char* problem = check_object(step.object)) return fail(step, problem);
  MarkBits(starts_).mark(step.object);
  steps_.push_back(step);
}

const char* Verifier::check_object(Ref object) {
  Range allocation = collector_.allocation_around(object);
  if (allocation.empty()) return "is in memory that is free, or is not at the start of an object";
  Header header = header_of(object);
  if (header.is_forwarded()) return "is still forwarded";
  const Type& type = heap_.types.entries()[header.type()];
  if (!type.in_use) return type.description != nullptr ? "is of a type that was removed" : "has no valid header";

  Address start = address_of(object);
  size_t room = allocation.end - start;
  bool has_size = type.instance_bytes != 0 || room >= kArrayDataOffset;
  if (!has_size || type.size_of(object) > room) return "runs past the end of allocated memory";
  Range extent{start, start + type.size_of(object)};
  if (MarkBits(words_).next_marked(extent) != extent.end) return "overlaps another object";
  MarkBits(words_).mark_words(object, extent.size());
  return nullptr;
}

std::string Verifier::describe(Step step) const {
  switch (step.parent) {
    case kRoot:
      return fmt::format("root {}", step.place);
    case kWeakRoot:
      return fmt::format("weak root {}", step.place);
    case kOwner:
      return "the owner of a type";
    default:
      Ref holder = steps_[step.parent].object;
      const TypeDescription& type = *heap_.types.of(holder).description;
      std::string slot = type.shape == Shape::ref_array
                             ? fmt::format("element {}", (step.place - kArrayDataOffset) / sizeof(Ref))
                             : fmt::format("offset {}", step.place);
      return fmt::format("{} at {}, {}", type.name, fmt::ptr(address_of(holder)), slot);
  }
}

void Verifier::fail(Step step, std::string_view problem) {
  constexpr size_t kShownAtEachEnd = 8;
  if (!fault_.empty()) return;
  std::vector<Step> path = {step};
  while (path.back().parent < kOwner) path.push_back(steps_[path.back().parent]);
  fault_ = fmt::format("the object at {} {}. It is reached from", fmt::ptr(address_of(step.object)), problem);
  for (size_t i = path.size(); i-- > 0;) {
    if (i < kShownAtEachEnd || path.size() - i <= kShownAtEachEnd) {
      fault_ += "\n  " + describe(path[i]);
    } else if (i == kShownAtEachEnd) {
      fault_ += fmt::format("\n  ... {} more", path.size() - 2 * kShownAtEachEnd);
    }
  }
}

}  // namespace gc
