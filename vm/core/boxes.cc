#include "vm/core/boxes.h"

#include "vm/core/known.h"
#include "vm/core/loader.h"

namespace vm {
namespace {

struct Box {
  constexpr Box(char letter, std::string_view class_name)
      : primitive(letter), name(class_name), type(class_name), value(class_name, "value") {}

  void* value_in(Ref object) const { return &value.in(object); }

  char primitive;
  std::string_view name;
  JavaClass type;
  JavaField<std::byte> value;
};

constexpr std::string_view kLetters = "IJZDCBSF";
constinit Box kBoxes[] = {{'I', "java/lang/Integer"}, {'J', "java/lang/Long"},      {'Z', "java/lang/Boolean"},
                          {'D', "java/lang/Double"},  {'C', "java/lang/Character"}, {'B', "java/lang/Byte"},
                          {'S', "java/lang/Short"},   {'F', "java/lang/Float"}};

const Box& box_for(char type) { return kBoxes[kLetters.find(type)]; }

}  // namespace

Handle box(char type, Slot value) {
  const Box& kind = box_for(type);
  initialize(*kind.type);
  Handle object = allocate_instance(*kind.type);
  store_primitive(type, kind.value_in(*object), value);
  return object;
}

char boxed_type(Ref object) {
  if (object == Ref::null) return 0;
  const Class& type = class_of(object);
  for (const Box& kind : kBoxes) {
    if (type.name == kind.name && type.loader->is_boot()) return kind.primitive;
  }
  return 0;
}

Slot unbox(Ref object) {
  char type = boxed_type(object);
  return load_primitive(type, box_for(type).value_in(object));
}

std::optional<Slot> widen(Slot value, char from, char to) {
  if (from == to) return value;
  constexpr std::string_view kByWidth = "BSIJFD";
  size_t from_rank = kByWidth.find(from == 'C' ? 'S' : from);
  size_t to_rank = kByWidth.find(to);
  if (to_rank == std::string_view::npos || from_rank >= to_rank) return std::nullopt;
  return with_primitive(from, [&](auto source) {
    return with_primitive(
        to, [&](auto target) { return Slot::of(static_cast<decltype(target)>(value.as<decltype(source)>())); });
  });
}

}  // namespace vm
