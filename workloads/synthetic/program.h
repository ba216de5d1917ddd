#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "gc/config/option.h"
#include "workloads/workload.h"

// A synthetic program is a template over its Memory, which is CollectedMemory or NativeMemory. Both have:
//
//   Pointer, kNull     a reference, which any allocation or poll() makes stale
//   Root               holds a Pointer across those; roots end in the reverse order of their start
//   new_record<N>()    an object with a value and N links
//   new_table(n)       an array of n links
//   new_words(n)       an array of n 64-bit words
//   link(), set_link(), value(), words(), length()
//   free()             the program is done with the object, whose links it has dealt with itself
//   poll()             lets a collection start, in a loop that does not allocate

namespace workloads {

constexpr gc::Option count_parameter(std::string_view name, double min, double max, std::string_view help) {
  return {.name = name, .min = min, .max = max, .help = help};
}

constexpr gc::Option size_parameter(std::string_view name, double max, std::string_view help) {
  return {.name = name, .type = gc::OptionType::size, .min = 8, .max = max, .help = help};
}

constexpr double kMaxSteps = 1e15;
constexpr double kMaxTableLength = 1 << 30;
constexpr double kMaxObjectBytes = 1 << 30;
constexpr double kMaxLiveBytes = 8.0 * (1 << 30);

/// SplitMix64. The standard library's distributions differ between implementations, and checksums must not.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  uint32_t below(uint32_t bound) { return (next() >> 32) * bound >> 32; }
  bool chance(uint32_t percent) { return below(100) < percent; }

 private:
  uint64_t state_;
};

class Checksum {
 public:
  void add(uint64_t value) { sum_ = (std::rotl(sum_, 5) ^ value) * 0x9e3779b97f4a7c15 + 1; }
  uint64_t value() const { return sum_; }

 private:
  uint64_t sum_ = 0;
};

/// An array of at least one word, marked at both ends so that a collector that damages it changes the checksum.
template <class Memory>
typename Memory::Pointer new_payload(Memory& memory, size_t bytes, uint64_t mark) {
  auto length = static_cast<uint32_t>((bytes + 7) / 8);
  auto payload = memory.new_words(length);
  memory.words(payload)[length - 1] = ~mark;
  memory.words(payload)[0] = mark;
  return payload;
}

/// Adds the payload's marks to the checksum, and frees it.
template <class Memory>
void retire_payload(Memory& memory, typename Memory::Pointer payload, Checksum& checksum) {
  checksum.add(memory.words(payload)[0] + 3 * memory.words(payload)[memory.length(payload) - 1]);
  memory.free(payload);
}

}  // namespace workloads
