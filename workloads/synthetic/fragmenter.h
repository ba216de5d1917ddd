#pragma once

#include <algorithm>

#include "workloads/synthetic/program.h"

namespace workloads {

/// Allocates a batch of objects of one size, drops all but a scattered few, and goes on with twice the size, so that
/// the holes fit nothing that follows. A batch's survivors live until their size comes round again.
template <class Memory>
class Fragmenter {
  using Pointer = typename Memory::Pointer;
  using Root = typename Memory::Root;

 public:
  static constexpr std::string_view kName = "fragmenter";
  static constexpr std::array kParameters = {
      size_parameter("batch_size", kMaxLiveBytes, "The data in one batch, without headers."),
      size_parameter("min_size", kMaxObjectBytes, "The first batch's object size."),
      size_parameter("max_size", kMaxObjectBytes, "Past this size, the batches start again from min_size."),
      count_parameter("survival_percent", 0, 100, "The share of a batch that survives it."),
      count_parameter("batches", 0, kMaxSteps, "How many batches are allocated.")};

  Fragmenter(Memory& memory, const Parameters& parameters, Random random)
      : memory_(memory), parameters_(parameters), random_(random) {}

  uint64_t run() {
    const size_t min_size = parameters_.at("min_size");
    const uint32_t sizes = std::bit_width(parameters_.at("max_size") / min_size);
    Root survivors(memory_, memory_.new_table(sizes));
    for (size_t batch = 0; batch < parameters_.at("batches"); batch++) {
      uint32_t size = batch % sizes;
      retire(survivors, size);
      Pointer few = thin_out(new_batch(min_size << size));
      memory_.set_link(survivors, size, few);
    }
    for (uint32_t size = 0; size < sizes; size++) retire(survivors, size);
    memory_.free(survivors);
    return checksum_.value();
  }

 private:
  Pointer new_batch(size_t object_size) {
    uint32_t count = std::max<size_t>(parameters_.at("batch_size") / object_size, 1);
    Root batch(memory_, memory_.new_table(count));
    for (uint32_t i = 0; i < count; i++) {
      Pointer payload = new_payload(memory_, object_size, random_.next());
      memory_.set_link(batch, i, payload);
    }
    return batch;
  }

  /// Returns a table of a uniform sample of the batch, and frees the rest.
  Pointer thin_out(Pointer objects) {
    Root batch(memory_, objects);
    const uint32_t count = memory_.length(batch);
    uint32_t wanted = count * parameters_.at("survival_percent") / 100;
    Root few(memory_, memory_.new_table(wanted));
    for (uint32_t i = 0; i < count; i++) {
      memory_.poll();
      if (random_.below(count - i) < wanted) {
        memory_.set_link(few, --wanted, memory_.link(batch, i));
      } else {
        retire_payload(memory_, memory_.link(batch, i), checksum_);
      }
    }
    memory_.free(batch);
    return few;
  }

  void retire(const Root& survivors, uint32_t size) {
    Root few(memory_, memory_.link(survivors, size));
    if (few == Memory::kNull) return;
    for (uint32_t i = 0; i < memory_.length(few); i++) {
      memory_.poll();
      retire_payload(memory_, memory_.link(few, i), checksum_);
    }
    memory_.set_link(survivors, size, Memory::kNull);
    memory_.free(few);
  }

  Memory& memory_;
  const Parameters& parameters_;
  Random random_;
  Checksum checksum_;
};

}  // namespace workloads
