#include <bit>
#include <cmath>

#include "vm/jdk/builtins.h"
#include "vm/jdk/mirrors.h"

// Short cuts for numbers and classes.

namespace vm {
namespace {

template <class To, class From>
To cast_bits(From value) {
  return std::bit_cast<To>(value);
}

template <class T>
std::vector<Implementation<Intrinsic>> bit_counting() {
  return {{"bitCount", intrinsic<std::popcount<T>>},
          {"numberOfLeadingZeros", intrinsic<std::countl_zero<T>>},
          {"numberOfTrailingZeros", intrinsic<std::countr_zero<T>>}};
}

/// Math, unlike StrictMath, may be off by an ulp, and libm's functions are closer than that.
template <double (*function)(double)>
constexpr Intrinsic kMath = intrinsic<function>;

/// C and Java disagree on a base of 1 or -1.
std::optional<double> power(double base, double exponent) {
  return std::abs(base) != 1 ? std::optional(std::pow(base, exponent)) : std::nullopt;
}

bool is_instance_of(Ref mirror, Ref object) { return is_instance(object, *kMirrorClass.in(mirror)); }
bool is_array(Ref mirror) { return kMirrorClass.in(mirror)->is_array(); }
bool is_interface(Ref mirror) { return kMirrorClass.in(mirror)->is_interface(); }
bool is_primitive(Ref mirror) { return kMirrorClass.in(mirror)->is_primitive(); }
bool is_hidden(Ref mirror) { return kMirrorClass.in(mirror)->hidden; }

Ref superclass(Ref mirror) {
  const Class& type = *kMirrorClass.in(mirror);
  return type.super != nullptr && !type.is_interface() ? *type.super->mirror_root : Ref::null;
}

std::optional<bool> is_assignable_from(Ref mirror, Ref other) {
  if (other == Ref::null) return {};
  return kMirrorClass.in(other)->is_subtype_of(*kMirrorClass.in(mirror));
}

std::optional<Ref> try_new_array(const Class* type, int32_t length) {
  if (type == nullptr || length < 0) return {};
  Ref array = Thread::current().mutator.try_allocate_array(type->type_id, length, type->element_shift);
  return array != Ref::null ? std::optional(array) : std::nullopt;
}

std::optional<Ref> new_reflected_array(Ref component, int32_t length) {
  return try_new_array(component != Ref::null ? kMirrorClass.in(component)->array.load() : nullptr, length);
}

/// An array that fits the allocation buffer is short enough to copy with no poll.
std::optional<Ref> copy_of_range(Ref array, int32_t from, int32_t to) {
  if (array == Ref::null || from < 0 || from > to || static_cast<uint32_t>(from) > gc::length_of(array)) return {};
  std::optional<Ref> copy = try_new_array(&class_of(array), to - from);
  int32_t count = std::min(to, static_cast<int32_t>(gc::length_of(array))) - from;
  return copy && try_copy_array(array, from, *copy, 0, count) ? copy : std::nullopt;
}

std::optional<Ref> copy_of(Ref array, int32_t length) { return copy_of_range(array, 0, length); }

std::optional<Ref> clone_array(Ref object) {
  return class_of(object).is_array() ? copy_of(object, static_cast<int32_t>(gc::length_of(object))) : std::nullopt;
}

const Implementations kAll[] = {
    {"java/lang/Float",
     {},
     {{"floatToRawIntBits", intrinsic<cast_bits<int32_t, float>>},
      {"intBitsToFloat", intrinsic<cast_bits<float, int32_t>>}}},
    {"java/lang/Double",
     {},
     {{"doubleToRawLongBits", intrinsic<cast_bits<int64_t, double>>},
      {"longBitsToDouble", intrinsic<cast_bits<double, int64_t>>}}},
    {"java/lang/Integer", {}, bit_counting<uint32_t>()},
    {"java/lang/Long", {}, bit_counting<uint64_t>()},
    {"java/lang/StrictMath", {}, {{"sqrt", kMath<::sqrt>}, {"floor", kMath<::floor>}, {"ceil", kMath<::ceil>}}},
    {"java/lang/Math",
     {},
     {{"sin", kMath<::sin>},
      {"cos", kMath<::cos>},
      {"tan", kMath<::tan>},
      {"log", kMath<::log>},
      {"log10", kMath<::log10>},
      {"exp", kMath<::exp>},
      {"pow", intrinsic<power>}}},
    {"java/lang/Class",
     {},
     {{"isInstance", intrinsic<is_instance_of>},
      {"isAssignableFrom", intrinsic<is_assignable_from>},
      {"isArray", intrinsic<is_array>},
      {"isInterface", intrinsic<is_interface>},
      {"isPrimitive", intrinsic<is_primitive>},
      {"isHidden", intrinsic<is_hidden>},
      {"getSuperclass", intrinsic<superclass>}}},
    {"java/lang/Object", {}, {{"clone", intrinsic<clone_array>}}},
    {"java/lang/reflect/Array", {}, {{"newArray", intrinsic<new_reflected_array>}}},
    {"java/util/Arrays",
     {},
     {{"copyOf([BI)[B", intrinsic<copy_of>},
      {"copyOf([CI)[C", intrinsic<copy_of>},
      {"copyOf([II)[I", intrinsic<copy_of>},
      {"copyOf([Ljava/lang/Object;I)[Ljava/lang/Object;", intrinsic<copy_of>},
      {"copyOfRange([BII)[B", intrinsic<copy_of_range>},
      {"copyOfRange([CII)[C", intrinsic<copy_of_range>},
      {"copyOfRange([Ljava/lang/Object;II)[Ljava/lang/Object;", intrinsic<copy_of_range>}}},
};

}  // namespace
}  // namespace vm
