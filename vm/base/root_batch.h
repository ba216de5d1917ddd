#pragma once

#include <array>

#include "gc/heap/host.h"

namespace vm {

/// Shows a visitor scattered roots many at a time, since a visit of each alone costs more than most roots do. Unlike
/// other visitors, it keeps the slots' addresses: they must outlive it.
class RootBatch final : public gc::RootVisitor {
 public:
  explicit RootBatch(gc::RootVisitor& visitor) : visitor_(visitor) {}
  ~RootBatch() { flush(); }
  RootBatch(const RootBatch&) = delete;
  RootBatch& operator=(const RootBatch&) = delete;

  void visit(std::span<gc::Ref> slots) override {
    for (gc::Ref& slot : slots) {
      if (slot == gc::Ref::null) continue;
      objects_[count_] = slot;
      places_[count_] = &slot;
      if (++count_ == kSize) flush();
    }
  }

 private:
  static constexpr size_t kSize = 256;

  void flush() {
    visitor_.visit({objects_.data(), count_});
    for (size_t index = 0; index < count_; ++index) *places_[index] = objects_[index];
    count_ = 0;
  }

  gc::RootVisitor& visitor_;
  std::array<gc::Ref, kSize> objects_{};
  std::array<gc::Ref*, kSize> places_{};
  size_t count_ = 0;
};

}  // namespace vm
