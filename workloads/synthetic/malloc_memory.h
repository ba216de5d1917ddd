#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace workloads {

/// Explicit memory management, for the programs of program.h.
class MallocMemory {
 public:
  /// A record's value or an array's length, followed by the links or words.
  struct Object {
    uint64_t value;
  };
  using Pointer = Object*;
  static constexpr Object* kNull = nullptr;

  class Root {
   public:
    Root(MallocMemory& /*memory*/, Pointer object) : object_(object) {}
    operator Pointer() const { return object_; }
    void set(Pointer object) { object_ = object; }

   private:
    Pointer object_;
  };

  template <uint32_t kLinks>
  Pointer new_record() {
    return allocate(0, kLinks);
  }
  Pointer new_table(uint32_t length) { return allocate(length, length); }
  Pointer new_words(uint32_t length) { return allocate(length, length); }
  void free(Pointer object) { std::free(object); }
  void poll() {}

  static Pointer link(Pointer object, size_t index) { return links(object)[index]; }
  void set_link(Pointer object, size_t index, Pointer target) { links(object)[index] = target; }
  static uint64_t& value(Pointer record) { return record->value; }
  static uint64_t* words(Pointer array) { return &array->value + 1; }
  static uint32_t length(Pointer array) { return array->value; }

 private:
  static Pointer* links(Pointer object) { return reinterpret_cast<Pointer*>(object + 1); }

  /// Zeroed, as a collected object is.
  static Pointer allocate(uint64_t value, size_t slots) {
    auto* object = static_cast<Pointer>(std::malloc(sizeof(Object) + slots * sizeof(uint64_t)));
    if (object == nullptr) throw std::bad_alloc();
    object->value = value;
    std::fill_n(words(object), slots, 0);
    return object;
  }
};

}  // namespace workloads
