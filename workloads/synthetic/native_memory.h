#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace workloads {

/// Memory from a C allocator, for the programs of program.h. `Allocator` gives zeroed memory, and takes it back.
template <class Allocator>
class NativeMemory {
 public:
  /// A record's value or an array's length, followed by the links or words.
  struct Object {
    uint64_t value;
  };
  using Pointer = Object*;
  static constexpr Object* kNull = nullptr;

  class Root {
   public:
    Root(NativeMemory& /*memory*/, Pointer object) : object_(object) {}
    operator Pointer() const { return object_; }
    void set(Pointer object) { object_ = object; }

   private:
    Pointer object_;
  };

  template <uint32_t kLinks>
  Pointer new_record() {
    return allocate(0, kLinks, true);
  }
  Pointer new_table(uint32_t length) { return allocate(length, length, true); }
  Pointer new_words(uint32_t length) { return allocate(length, length, false); }
  void free(Pointer object) { Allocator::free(object); }
  void poll() {}

  static Pointer link(Pointer object, size_t index) { return links(object)[index]; }
  void set_link(Pointer object, size_t index, Pointer target) { links(object)[index] = target; }
  static uint64_t& value(Pointer record) { return record->value; }
  static uint64_t* words(Pointer array) { return &array->value + 1; }
  static uint32_t length(Pointer array) { return array->value; }

 private:
  static Pointer* links(Pointer object) { return reinterpret_cast<Pointer*>(object + 1); }

  static Pointer allocate(uint64_t value, size_t slots, bool has_links) {
    auto* object = static_cast<Pointer>(Allocator::allocate(sizeof(Object) + slots * sizeof(uint64_t), has_links));
    if (object == nullptr) throw std::bad_alloc();
    object->value = value;
    return object;
  }
};

/// Explicit memory management.
struct Malloc {
  static void* allocate(size_t bytes, bool /*has_links*/) {
    // All but the first word, which is set next.
    auto* words = static_cast<uint64_t*>(std::malloc(bytes));
    if (words != nullptr) std::fill_n(words + 1, bytes / sizeof(uint64_t) - 1, 0);
    return words;
  }
  static void free(void* object) { std::free(object); }
};

using MallocMemory = NativeMemory<Malloc>;

}  // namespace workloads
