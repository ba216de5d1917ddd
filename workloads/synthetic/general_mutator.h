#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "workloads/synthetic/program.h"

namespace workloads {

/// One thread of a program that is all parameters. An item is a record that owns a payload. A new item takes a random
/// place in a small table, or now and then in a large one, and the item that was there dies: lifetimes are a mix of
/// two geometric distributions.
template <class Memory>
class GeneralMutator {
  using Pointer = typename Memory::Pointer;
  using Root = typename Memory::Root;

 public:
  static constexpr std::string_view kName = "mutator";
  static constexpr std::array kParameters = {
      count_parameter("threads", 1, 1024,
                      "Threads, which divide the allocations and the live set, and share no object."),
      count_parameter("allocations", 0, kMaxSteps, "Items allocated after the live set is built."),
      size_parameter("min_size", kMaxObjectBytes, "The smallest payload."),
      size_parameter("max_size", kMaxObjectBytes, "The largest payload; sizes between are log-uniform."),
      size_parameter("live_size", kMaxLiveBytes, "The size of the long-lived items together, headers included."),
      count_parameter("survival_percent", 0, 100, "The share of items that are long-lived."),
      count_parameter("short_lifetime", 1, kMaxTableLength, "The mean life of the others, in their thread's items."),
      count_parameter("mutation_percent", 0, 100'000, "Swaps of two long-lived items' payloads, per 100 items.")};

  GeneralMutator(Memory& memory, const Parameters& parameters, Random random)
      : memory_(memory),
        parameters_(parameters),
        random_(random),
        sizes_(log_uniform_sizes(parameters.at("min_size"), parameters.at("max_size"))),
        long_lived_(memory, memory.new_table(long_lived_count())),
        short_lived_(memory, memory.new_table(parameters.at("short_lifetime"))) {}

  uint64_t run() {
    for (uint32_t i = 0; i < memory_.length(long_lived_); i++) replace(long_lived_, i);
    const uint32_t survival = parameters_.at("survival_percent");
    const uint32_t mutation = parameters_.at("mutation_percent");
    uint32_t swaps_owed_percent = 0;
    for (size_t left = parameters_.at("allocations") / parameters_.at("threads"); left > 0; left--) {
      const Root& table = random_.chance(survival) ? long_lived_ : short_lived_;
      replace(table, random_.below(memory_.length(table)));
      for (swaps_owed_percent += mutation; swaps_owed_percent >= 100; swaps_owed_percent -= 100) swap_payloads();
    }
    retire_all(short_lived_);
    retire_all(long_lived_);
    return checksum_.value();
  }

 private:
  enum Link : uint8_t { kPayload, kLinks };
  using Sizes = std::array<uint32_t, 256>;

  /// On a collected heap: the record, the payload's header and the place in the table.
  static constexpr size_t kItemOverhead = 24 + 16 + 4;

  static Sizes log_uniform_sizes(double min, double max) {
    Sizes sizes;
    for (size_t i = 0; i < sizes.size(); i++) {
      sizes[i] = 8 * std::lround(min / 8 * std::pow(max / min, i / (sizes.size() - 1.0)));
    }
    return sizes;
  }

  uint32_t long_lived_count() const {
    size_t item_bytes = kItemOverhead + std::accumulate(sizes_.begin(), sizes_.end(), size_t{0}) / sizes_.size();
    return std::max<size_t>(parameters_.at("live_size") / parameters_.at("threads") / item_bytes, 1);
  }

  void replace(const Root& table, uint32_t index) {
    uint64_t bits = random_.next();
    Root payload(memory_, new_payload(memory_, sizes_[bits % sizes_.size()], bits));
    Pointer item = memory_.template new_record<kLinks>();
    memory_.set_link(item, kPayload, payload);
    retire(memory_.link(table, index));
    memory_.set_link(table, index, item);
  }

  void swap_payloads() {
    Pointer first = memory_.link(long_lived_, random_.below(memory_.length(long_lived_)));
    Pointer second = memory_.link(long_lived_, random_.below(memory_.length(long_lived_)));
    Pointer payload = memory_.link(first, kPayload);
    memory_.set_link(first, kPayload, memory_.link(second, kPayload));
    memory_.set_link(second, kPayload, payload);
  }

  void retire(Pointer item) {
    if (item == Memory::kNull) return;
    retire_payload(memory_, memory_.link(item, kPayload), checksum_);
    memory_.free(item);
  }

  void retire_all(const Root& table) {
    for (uint32_t i = 0; i < memory_.length(table); i++) {
      memory_.poll();
      retire(memory_.link(table, i));
    }
    memory_.free(table);
  }

  Memory& memory_;
  const Parameters& parameters_;
  Random random_;
  Checksum checksum_;
  const Sizes sizes_;
  Root long_lived_;
  Root short_lived_;
};

}  // namespace workloads
