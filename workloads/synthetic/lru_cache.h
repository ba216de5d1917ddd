#pragma once

#include "workloads/synthetic/program.h"

namespace workloads {

/// A hash table whose entries are also on a ring in order of use. Every request writes to old objects, and every
/// object dies old: the worst case for the generational hypothesis.
template <class Memory>
class LruCache {
  using Pointer = typename Memory::Pointer;
  using Root = typename Memory::Root;

 public:
  static constexpr std::string_view kName = "lru-cache";
  static constexpr std::array kParameters = {
      count_parameter("entries", 1, kMaxTableLength, "The cache's capacity."),
      count_parameter("keys", 1, kMaxTableLength, "How many keys there are; low ones are asked for more often."),
      size_parameter("max_value_size", kMaxObjectBytes, "Values' sizes are uniform up to this."),
      count_parameter("requests", 0, kMaxSteps, "Lookups; each miss adds an entry.")};

  LruCache(Memory& memory, const Parameters& parameters, Random random)
      : memory_(memory),
        parameters_(parameters),
        random_(random),
        capacity_(parameters.at("entries")),
        max_value_size_(parameters.at("max_value_size")),
        buckets_(memory, memory.new_table(capacity_)),
        ring_(memory, memory.template new_record<kLinks>()) {
    join(ring_, ring_);
  }

  uint64_t run() {
    const uint32_t keys = parameters_.at("keys");
    for (size_t left = parameters_.at("requests"); left > 0; left--) request(random_.below(1 + random_.below(keys)));
    while (size_ > 0) evict();
    memory_.free(ring_);
    memory_.free(buckets_);
    return checksum_.value();
  }

 private:
  enum Link : uint8_t { kNewer, kOlder, kNextInBucket, kPayload, kLinks };

  void request(uint32_t key) {
    memory_.poll();
    Pointer entry = memory_.link(buckets_, key % capacity_);
    while (entry != Memory::kNull && memory_.value(entry) != key) entry = memory_.link(entry, kNextInBucket);
    if (entry == Memory::kNull) {
      if (size_ == capacity_) evict();
      entry = insert(key);
    } else {
      leave_ring(entry);
    }
    join(entry, memory_.link(ring_, kOlder));
    join(ring_, entry);
  }

  Pointer insert(uint32_t key) {
    Root payload(memory_, new_payload(memory_, 1 + random_.below(max_value_size_), random_.next()));
    Pointer entry = memory_.template new_record<kLinks>();
    memory_.value(entry) = key;
    memory_.set_link(entry, kPayload, payload);
    memory_.set_link(entry, kNextInBucket, memory_.link(buckets_, key % capacity_));
    memory_.set_link(buckets_, key % capacity_, entry);
    size_++;
    return entry;
  }

  void evict() {
    memory_.poll();
    Pointer oldest = memory_.link(ring_, kNewer);
    leave_ring(oldest);
    Pointer holder = buckets_;
    size_t index = memory_.value(oldest) % capacity_;
    for (; memory_.link(holder, index) != oldest; index = kNextInBucket) holder = memory_.link(holder, index);
    memory_.set_link(holder, index, memory_.link(oldest, kNextInBucket));
    retire_payload(memory_, memory_.link(oldest, kPayload), checksum_);
    // Else one dead entry that a conservative collector takes for alive would hold every entry evicted after it.
    memory_.set_link(oldest, kNewer, Memory::kNull);
    memory_.set_link(oldest, kNextInBucket, Memory::kNull);
    memory_.free(oldest);
    size_--;
  }

  void join(Pointer newer, Pointer older) {
    memory_.set_link(newer, kOlder, older);
    memory_.set_link(older, kNewer, newer);
  }

  void leave_ring(Pointer entry) { join(memory_.link(entry, kNewer), memory_.link(entry, kOlder)); }

  Memory& memory_;
  const Parameters& parameters_;
  Random random_;
  Checksum checksum_;
  const uint32_t capacity_;
  const uint32_t max_value_size_;
  uint32_t size_ = 0;
  Root buckets_;
  Root ring_;  ///< No entry itself: it stands between the newest entry and the oldest.
};

}  // namespace workloads
