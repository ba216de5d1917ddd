#include "vm/core/layout.h"

#include <algorithm>
#include <ranges>

#include "vm/core/references.h"
#include "vm/core/runtime.h"

namespace vm {
namespace {

/// Places the largest field that is aligned next, so that small ones fill the gaps. Returns where the last one ends.
uint32_t place_fields(Class& type, bool statics, uint32_t offset, std::vector<uint32_t>& ref_offsets) {
  std::array<std::vector<Field*>, 4> by_size;
  size_t left = 0;
  for (Field& field : type.fields | std::views::reverse) {
    if (field.is(kStatic) != statics) continue;
    by_size[std::countr_zero(size_of_type(field.type()))].push_back(&field);
    ++left;
  }
  while (left > 0) {
    int shift = std::min(std::countr_zero(offset), 3);
    while (shift >= 0 && by_size[shift].empty()) --shift;
    if (shift < 0) {
      ++offset;
      continue;
    }
    Field& field = *by_size[shift].back();
    by_size[shift].pop_back();
    --left;
    field.offset = offset;
    if (field.type() == 'L' && !is_referent(field)) ref_offsets.push_back(offset);
    offset += 1U << shift;
  }
  return offset;
}

gc::TypeId add_type(const gc::TypeDescription& description, Class& type) {
  gc::TypeId id = runtime().heap.add_type(description);
  class_by_type[id] = &type;
  return id;
}

}  // namespace

void lay_out_instances(Class& type) {
  if (type.super != nullptr) {
    type.fields_end = type.super->fields_end;
    type.ref_offsets = type.super->ref_offsets;
  }
  type.fields_end = place_fields(type, /*statics=*/false, type.fields_end, type.ref_offsets);
  type.instance_bytes = gc::align_up(type.fields_end);
  if (type.is(kAbstract)) return;
  gc::TypeDescription description{
      .name = type.java_name(), .instance_bytes = type.instance_bytes, .ref_offsets = type.ref_offsets};
  describe_reference(type, description);
  type.type_id = add_type(description, type);
}

size_t lay_out_mirror(Class& type, Class& class_class) {
  if (std::ranges::none_of(type.fields, [](const Field& field) { return field.is(kStatic); })) {
    return class_class.instance_bytes;
  }
  gc::TypeDescription description{.name = "class " + type.java_name(), .ref_offsets = class_class.ref_offsets};
  description.instance_bytes =
      gc::align_up(place_fields(type, /*statics=*/true, class_class.instance_bytes, description.ref_offsets));
  type.mirror_type_id = add_type(description, class_class);
  return description.instance_bytes;
}

void lay_out_array(Class& type) {
  type.element_shift = std::countr_zero(size_of_type(type.component->letter));
  type.type_id = add_type({.name = type.java_name(),
                           .shape = type.component->is_primitive() ? gc::Shape::value_array : gc::Shape::ref_array,
                           .element_shift = type.element_shift},
                          type);
}

}  // namespace vm
