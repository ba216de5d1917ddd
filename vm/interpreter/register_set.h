#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <span>

namespace vm {

/// The registers that hold references.
class RegisterSet {
 public:
  static constexpr uint32_t kWordBits = 32;

  void set(uint32_t reg, bool member) {
    if (reg / kWordBits >= words_.size()) {
      if (!member) return;
      words_.resize(reg / kWordBits + 1);
    }
    uint32_t bit = 1U << reg % kWordBits;
    words_[reg / kWordBits] = member ? words_[reg / kWordBits] | bit : words_[reg / kWordBits] & ~bit;
  }

  void remove_from(uint32_t first) {
    if (first / kWordBits >= words_.size()) return;
    words_.resize(first / kWordBits + 1);
    words_.back() &= (1U << first % kWordBits) - 1;
  }

  /// True if that removed any.
  bool intersect(const RegisterSet& other) {
    bool changed = false;
    for (size_t index = 0; index < words_.size(); ++index) {
      uint32_t both = index < other.words_.size() ? words_[index] & other.words_[index] : 0;
      changed |= both != words_[index];
      words_[index] = both;
    }
    return changed;
  }

  std::span<const uint32_t> words() const { return {words_.data(), words_.size()}; }

 private:
  boost::container::small_vector<uint32_t, 4> words_;
};

}  // namespace vm
