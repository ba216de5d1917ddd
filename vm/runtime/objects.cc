#include "vm/runtime/objects.h"

#include <fmt/format.h>

#include <cstring>

#include "gc/config/registry.h"
#include "vm/jdk/known.h"
#include "vm/jdk/references.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/runtime.h"

namespace vm {
namespace {

constinit JavaClass kCloneable{"java/lang/Cloneable"};
constinit JavaClass kReference{"java/lang/ref/Reference"};

constexpr const char* kArrayStore = "java/lang/ArrayStoreException";
constexpr const char* kOutOfBounds = "java/lang/ArrayIndexOutOfBoundsException";

/// HotSpot's limit.
constexpr int32_t kMaxLength = INT32_MAX - 2;
/// How many elements are copied between two polls.
constexpr int32_t kCopyStep = 1 << 16;

Handle checked(Ref object) {
  if (object != Ref::null) return Handle::of(object);
  // Of HotSpot's collectors only Parallel has the limit, and so the message.
  bool says_so =
      Thread::current().mutator.hit_overhead_limit() && runtime().heap.settings().collector().alias == "UseParallelGC";
  throw_heap_full(says_so ? HeapFailure::overhead_limit : HeapFailure::no_space);
}

void check_length(int32_t length) {
  if (length < 0) throw_new("java/lang/NegativeArraySizeException", std::to_string(length));
}

bool is_in_bounds(Ref array, int32_t index, int32_t count) {
  return index >= 0 && count >= 0 && int64_t{index} + count <= gc::length_of(array);
}

/// As HotSpot names an array in the messages of arraycopy.
std::string array_kind(const Class& type) {
  return type.component->is_primitive() ? type.component->name : "object array";
}

void check_copy_types(Class& from, Class& to) {
  for (auto [type, role] : {std::pair{&from, "source"}, {&to, "destination"}}) {
    if (!type->is_array())
      throw_new(kArrayStore, fmt::format("arraycopy: {} type {} is not an array", role, type->java_name()));
  }
  if (from.component->letter != to.component->letter) {
    throw_new(kArrayStore,
              fmt::format("arraycopy: type mismatch: can not copy {}[] into {}[]", array_kind(from), array_kind(to)));
  }
}

void check_copy_bounds(Handle source, int32_t source_index, Handle target, int32_t target_index, int32_t count) {
  auto check = [](bool fails, std::string_view what, int64_t index, Handle array) {
    if (!fails) return;
    throw_new(kOutOfBounds, fmt::format("arraycopy: {} index {} out of bounds for {}[{}]", what, index,
                                        array_kind(array.type()), array.length()));
  };
  check(source_index < 0, "source", source_index, source);
  check(target_index < 0, "destination", target_index, target);
  if (count < 0) throw_new(kOutOfBounds, fmt::format("arraycopy: length {} is negative", count));
  check(!is_in_bounds(*source, source_index, count), "last source", int64_t{source_index} + count, source);
  check(!is_in_bounds(*target, target_index, count), "last destination", int64_t{target_index} + count, target);
}

void copy_checking_each(Handle source, int32_t source_index, Handle target, int32_t target_index, int32_t count) {
  Class& from = *source.type().component;
  Class& to = *target.type().component;
  for (int32_t done = 0; done < count; ++done) {
    HandleScope scope;
    Handle element = source.element(source_index + done);
    if (element && !element.type().is_subtype_of(to)) {
      auto message = to.is_subtype_of(from)
                         ? "arraycopy: element type mismatch: can not cast one of the elements of {}[] "
                           "to the type of the destination array, {}"
                         : "arraycopy: type mismatch: can not copy {}[] into {}[]";
      throw_new(kArrayStore, fmt::format(fmt::runtime(message), from.java_name(), to.java_name()));
    }
    target.set_element(target_index + done, element);
    Thread::current().poll();
  }
}

/// 31 bits of a linear congruential generator with Knuth's constants.
uint64_t next_hash(Thread& thread) {
  thread.hash_seed = thread.hash_seed * 6364136223846793005 + 1442695040888963407;
  return thread.hash_seed >> 33;
}

}  // namespace

Handle allocate_of_type(gc::TypeId type, size_t bytes) {
  return checked(Thread::current().mutator.allocate(type, bytes));
}

Handle allocate_instance(Class& type) { return allocate_of_type(type.type_id, type.instance_bytes); }

void prepare_to_instantiate(Class& type, std::string_view error_class) {
  if (type.is(kAbstract)) throw_new(error_class, type.java_name());
  if (&type == kClassClass.if_loaded()) {
    throw_new(error_class.ends_with("Error") ? "java/lang/IllegalAccessError" : "java/lang/IllegalAccessException",
              type.java_name());
  }
  initialize(type);
}

Handle new_array(Class& array_type, int32_t length) {
  check_length(length);
  if (length > kMaxLength) throw_past_limit("Requested array size exceeds VM limit");
  return checked(Thread::current().mutator.allocate_array(array_type.type_id, length, array_type.element_shift));
}

Handle new_multi_array(Class& array_type, std::span<const int32_t> lengths) {
  for (int32_t length : lengths) check_length(length);
  Handle array = new_array(array_type, lengths[0]);
  for (int32_t index = 0; lengths.size() > 1 && index < lengths[0]; ++index) {
    HandleScope scope;
    array.set_element(index, new_multi_array(*array_type.component, lengths.subspan(1)));
    Thread::current().poll();
  }
  return array;
}

Handle new_byte_array(Bytes bytes) {
  Handle array = new_array_of(primitive_class('B'), bytes.size());
  std::ranges::copy(bytes, array.elements<uint8_t>().begin());
  return array;
}

void check_array_store(Handle array, int32_t index, Handle value) {
  if (!is_in_bounds(*array, index, 1)) throw_java(new_index_exception(index, array.length()));
  if (value && !value.type().is_subtype_of(*array.type().component)) throw_new(kArrayStore, value.type().java_name());
}

Handle clone_object(Handle object) {
  Class& type = object.type();
  if (type.is_array()) {
    Handle copy = new_array(type, object.length());
    copy_array(object, 0, copy, 0, object.length());
    return copy;
  }
  if (!kCloneable.is_instance(*object) || kReference.is_instance(*object)) {
    throw_new("java/lang/CloneNotSupportedException", type.java_name());
  }
  Handle copy = allocate_instance(type);
  Thread::current().mutator.copy_fields(*copy, *object);
  if (type.has_finalizer) register_finalizer(copy);
  return copy;
}

bool try_copy_array(Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t count) {
  if (source == Ref::null || target == Ref::null || count > kCopyStep) return false;
  const Class& from = class_of(source);
  const Class& to = class_of(target);
  if (!to.is_array() || (&from != &to && !from.is_subtype_of(to))) return false;
  if (!is_in_bounds(source, source_index, count) || !is_in_bounds(target, target_index, count)) return false;
  if (to.component->is_primitive()) {
    auto place = [&](Ref array, size_t index) { return gc::elements_of<char>(array) + (index << to.element_shift); };
    std::memmove(place(target, target_index), place(source, source_index), size_t(count) << to.element_shift);
  } else if (count > 0) {
    std::span slots(gc::elements_of<gc::Slot>(target) + target_index, count);
    Thread::current().mutator.copy(target, slots, gc::elements_of<gc::Slot>(source) + source_index);
  }
  return true;
}

void copy_array(Handle source, int32_t source_index, Handle target, int32_t target_index, int32_t count) {
  check_copy_types(non_null(source).type(), non_null(target).type());
  check_copy_bounds(source, source_index, target, target_index, count);
  if (!source.type().is_subtype_of(target.type())) {
    return copy_checking_each(source, source_index, target, target_index, count);
  }
  bool backwards = *source == *target && source_index < target_index;
  for (int32_t done = 0, step = 0; done < count; done += step) {
    step = std::min(kCopyStep, count - done);
    int32_t offset = backwards ? count - done - step : done;
    try_copy_array(*source, source_index + offset, *target, target_index + offset, step);
    Thread::current().poll();
  }
}

int32_t identity_hash(Ref object) {
  gc::Header header = gc::header_of(object);
  while (header.hash() == 0) {
    uint64_t hash = next_hash(Thread::current());
    gc::header_word(object).compare_exchange_weak(header.bits, header.bits | hash << gc::Header::kHashShift);
    header = gc::header_of(object);
  }
  return static_cast<int32_t>(header.hash());
}

}  // namespace vm
