#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace vm {

/// A zeroed array that never moves, and takes memory only where it is touched.
template <class T>
class Reservation {
 public:
  explicit Reservation(size_t count) : count_(count) {
    void* memory = mmap(nullptr, bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    begin_ = static_cast<T*>(memory);
  }
  ~Reservation() { munmap(static_cast<void*>(begin_), bytes()); }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

  T* begin() const { return begin_; }
  T* end() const { return begin_ + count_; }
  bool contains(const T* element) const { return element >= begin() && element < end(); }

 private:
  size_t bytes() const { return count_ * sizeof(T); }

  T* begin_;
  size_t count_;
};

}  // namespace vm
